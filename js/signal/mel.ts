// Mel spectrograms and what is made of them, with librosa's conventions and defaults.

import { type Rank, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { eye } from '../api/create.js';
import { abs, log10, maximum, mul, sub } from '../api/math.js';
import { type Operand, runKernel, withTensors } from '../api/operands.js';
import { requireWhole, warnOnce } from '../api/options.js';
import { matMul } from '../api/products.js';
import type { TensorOf } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { type DType, isComplex } from '../dtypes.js';
import { lengthOf } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { idct } from './dct.js';
import { type Features, FRAMING, runFramed, type StftOptions, withWindow } from './framing.js';

interface BankOptions {
  sampleRate: number;
  /** 128 by default. */
  bands?: number;
  lowHz?: number;
  /** By default, half the sample rate. */
  highHz?: number;
  /** Slaney's scale, the default, is linear below 1 kHz. HTK's is logarithmic throughout. */
  scale?: 'slaney' | 'htk';
  /** With `'slaney'`, the default, each triangle has area 1. With `'none'`, it has height 1. */
  norm?: 'slaney' | 'none';
}

export interface MelFilterbankOptions<D extends DType = DType> extends BankOptions {
  fftLength: number;
  dtype?: D;
}

export interface MelSpectrogramOptions extends BankOptions, Partial<StftOptions> {
  /** The exponent of the magnitudes: 2 by default. */
  power?: number;
}

export interface MfccOptions extends MelSpectrogramOptions {
  /** 20 by default. */
  coefficients?: number;
}

const BANK = 'sampleRate, bands, lowHz, highHz, scale, norm';

/**
 * The kernel's attributes for a filterbank, and a function that warns, as librosa does, if some
 * bands are empty.
 */
function bankOf(caller: string, options: Partial<BankOptions>, fftLength: number | undefined) {
  const { sampleRate, bands = 128, lowHz = 0, scale = 'slaney', norm = 'slaney' } = options;
  const highHz = options.highHz ?? Number(sampleRate) / 2;
  const bank = { sampleRate, fftLength, bands, lowHz, highHz, scale, norm };
  const warnIfEmpty = () => {
    const [empty] = activeBackend(caller).caller.callByName<number[]>('emptyMelBands', bank);
    if (empty === 0) return;
    warnOnce(
      `empty bands ${Object.values(bank)}`,
      `${caller}: ${empty} of the ${bands} mel bands are empty, because they cover no bin. ` +
        'Use fewer bands or a larger fftLength, and keep highHz within half the sample rate.',
    );
  };
  return { bank, warnIfEmpty };
}

/** Triangular weights as `[fftLength / 2 + 1, bands]`, to multiply a spectrogram by. */
export const melFilterbank = /* @__PURE__ */ checked(
  `melFilterbank({fftLength, ${BANK}, dtype})`,
  <D extends DType = 'float32'>(options: MelFilterbankOptions<D>): TensorOf<D, Rank.R2> => {
    const { bank, warnIfEmpty } = bankOf('melFilterbank', options, options.fftLength);
    const weights = runKernel(
      'melFilterbank',
      'MelFilterbank',
      {},
      { ...bank, dtype: options.dtype },
    );
    warnIfEmpty();
    return weights as TensorOf<D, Rank.R2>;
  },
);

function melBands(caller: string, x: Operand, options: Partial<MelSpectrogramOptions>): Tensor {
  const frameLength = options.frameLength ?? options.fftLength ?? 2048;
  const { fftLength = frameLength, frameStep = 512, window, center = true, power = 2 } = options;
  const { padMode = 'constant', windowAlign = 'center' } = options;
  const framing = { frameLength, frameStep, fftLength, window, center, padMode, windowAlign };
  const { bank, warnIfEmpty } = bankOf(caller, options, fftLength);
  const span = windowAlign === 'center' ? fftLength : frameLength;
  return withTensors(caller, withWindow(x, window), ([signal]) => {
    const levels = runFramed(caller, 'MelSpectrogram', signal, framing, { ...bank, power });
    warnIfEmpty();
    if (lengthOf(signal) >= span) return levels;
    const message = `${caller}: the signal of ${lengthOf(signal)} samples is shorter than a frame of ${span}.`;
    if (!center) throw new Error(message);
    warnOnce(`${caller} of a short signal`, message);
    return levels;
  });
}

/** From real `[..., samples]` to `[..., frames, bands]`. */
export const melSpectrogram = /* @__PURE__ */ checked(
  `melSpectrogram(x, {${BANK}, power, ${FRAMING}})`,
  <Signal extends Operand>(x: Signal, options: MelSpectrogramOptions) =>
    melBands('melSpectrogram', x, options) as Features<Signal>,
);

export interface PowerToDbOptions {
  /** The power at 0 dB: a number, or a tensor such as `tf.max(x)`. */
  ref?: Operand;
  /** The least power that counts: librosa's `amin`. */
  floor?: number;
  /** The range kept below the maximum of the last two axes. `Infinity` keeps all. */
  topDb?: number;
}

/** It keeps each rank of a union, such as that of `Features`, apart. */
type OfSameRank<X> = X extends Tensor<infer R> ? Tensor<R> : never;

function decibelsOf<X extends Tensor>(x: X, options?: PowerToDbOptions): OfSameRank<X>;
function decibelsOf<R extends Rank = Rank>(x: Operand<R>, options?: PowerToDbOptions): Tensor<R>;
function decibelsOf(
  x: Operand,
  { ref = 1, floor = 1e-10, topDb = 80 }: PowerToDbOptions = {},
): Tensor {
  if (!(floor > 0)) throw new Error(`powerToDb: floor must be positive, not ${floor}.`);
  if (typeof topDb !== 'number' || !(topDb >= 0))
    throw new Error(`powerToDb: topDb must be 0 or more, or Infinity for no limit, not ${topDb}.`);
  return withTensors('powerToDb', [x, ref], ([given, reference]) => {
    if (isComplex(given.dtype))
      throw new Error('powerToDb: the values are complex. Pass abs2(x), which is their power.');
    // Each step frees the one before it, since a spectrogram can be large.
    const bels = (power: Tensor) => tidy(() => log10(maximum(power, floor)));
    const relative = () => tidy(() => sub(bels(given), bels(abs(reference))));
    const decibels = tidy(() => mul(relative(), 10));
    if (topDb === Number.POSITIVE_INFINITY || decibels.size === 0) return decibels;
    const axis = [...decibels.shape.keys()].slice(-2);
    return maximum(
      decibels,
      sub(run('Max', { x: decibels }, { reductionIndices: axis, keepDims: true }), topDb),
    );
  });
}

/** `10 log10(x / ref)`. */
export const powerToDb = /* @__PURE__ */ checked('powerToDb(x, {ref, floor, topDb})', decibelsOf);

/** From real `[..., samples]` to `[..., frames, coefficients]`: the DCT of the mel bands in decibels. */
export const mfcc = /* @__PURE__ */ checked(
  `mfcc(x, {coefficients, ${BANK}, power, ${FRAMING}})`,
  <Signal extends Operand>(x: Signal, options: MfccOptions) => {
    const { coefficients = 20 } = options;
    requireWhole('mfcc', 'coefficients', coefficients);
    return withTensors('mfcc', [], () => {
      const decibels = powerToDb(melBands('mfcc', x, options));
      const n = lengthOf(decibels);
      // Only a few coefficients are wanted, so a product with their cosines takes less time and
      // memory than a whole DCT.
      const cosines = idct(eye(Math.min(coefficients, n), decibels.dtype), { n, norm: 'ortho' });
      return matMul(decibels, cosines, { transposeB: true });
    }) as Features<Signal>;
  },
);
