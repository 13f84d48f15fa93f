// Mel spectrograms and what is made of them, with librosa's conventions and defaults.
import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { eye } from '../api/create.js';
import { abs, log10, maximum, mul, sub } from '../api/math.js';
import { type Operand, runKernel, withTensors } from '../api/operands.js';
import { optionsOf, requireWhole, unlessMapped, warnOnce } from '../api/options.js';
import { matMul } from '../api/products.js';
import type { TensorOf } from '../api/tensors.js';
import { activeBackend } from '../current_backend.js';
import { type DType, isComplex } from '../dtypes.js';
import { lengthOf } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { idct } from './dct.js';
import { FRAMING, runFramed, type StftOptions } from './framing.js';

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

/** The attributes of a bank. It warns, as librosa does, if some bands are empty. */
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
export function melFilterbank<D extends DType = 'float32'>(
  options: MelFilterbankOptions<D>,
): TensorOf<D, Rank.R2> {
  const known = optionsOf(`melFilterbank({fftLength, ${BANK}, dtype})`, options);
  const { bank, warnIfEmpty } = bankOf('melFilterbank', known, known.fftLength);
  const weights = runKernel('melFilterbank', 'MelFilterbank', {}, { ...bank, dtype: known.dtype });
  warnIfEmpty();
  return weights as TensorOf<D, Rank.R2>;
}

function melBands(caller: string, x: Operand, options: Partial<MelSpectrogramOptions>): Tensor {
  const frameLength = options.frameLength ?? options.fftLength ?? 2048;
  const { fftLength = frameLength, frameStep = 512, window, center = true, power = 2 } = options;
  const { padMode = 'constant', windowAlign = 'center' } = options;
  const framing = { frameLength, frameStep, fftLength, window, center, padMode, windowAlign };
  const { bank, warnIfEmpty } = bankOf(caller, options, fftLength);
  const span = windowAlign === 'center' ? fftLength : frameLength;
  // The window goes along, since it may decide the precision of a signal of plain numbers.
  const operands = typeof window === 'object' && window !== null ? [x, window] : [x];
  return withTensors(caller, operands, ([signal]) => {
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
export function melSpectrogram(x: Operand, options: MelSpectrogramOptions): Tensor {
  const usage = `melSpectrogram(x, {${BANK}, power, ${FRAMING}})`;
  return melBands('melSpectrogram', x, optionsOf(usage, options));
}

export interface PowerToDbOptions {
  /** The power at 0 dB: a number, or a tensor such as `tf.max(x)`. */
  ref?: Operand;
  /** The least power that counts: librosa's `amin`. */
  floor?: number;
  /** The range kept below the maximum of the last two axes. `Infinity` keeps all. */
  topDb?: number;
}

/** `10 log10(x / ref)`. */
export function powerToDb<R extends Rank = Rank>(
  x: Operand<R>,
  options?: PowerToDbOptions | number,
  ...rest: unknown[]
): Tensor<R> {
  const known = optionsOf('powerToDb(x, {ref, floor, topDb})', unlessMapped(options, rest));
  const { ref = 1, floor = 1e-10, topDb = 80 } = known;
  if (!(floor > 0)) throw new Error(`powerToDb: floor must be positive, not ${floor}.`);
  if (typeof topDb !== 'number' || !(topDb >= 0))
    throw new Error(`powerToDb: topDb must be 0 or more, or Infinity for no limit, not ${topDb}.`);
  return withTensors('powerToDb', [x, ref], ([given, reference]) => {
    const isSpectrum = isComplex(given.dtype);
    if (isSpectrum) {
      const advice =
        'the values are complex, so their magnitudes are used. For power, pass abs2(x).';
      warnOnce('powerToDb of a spectrum', `powerToDb: ${advice}`);
    }
    const bels = (power: Tensor) => log10(maximum(power, floor));
    const decibels = mul<R>(sub(bels(isSpectrum ? abs(given) : given), bels(abs(reference))), 10);
    if (topDb === Number.POSITIVE_INFINITY || decibels.size === 0) return decibels;
    const axis = [...decibels.shape.keys()].slice(-2);
    return maximum<R>(
      decibels,
      sub(run('Max', { x: decibels }, { reductionIndices: axis, keepDims: true }), topDb),
    );
  });
}

/** From real `[..., samples]` to `[..., frames, coefficients]`: the DCT of the mel bands in decibels. */
export function mfcc(x: Operand, options: MfccOptions): Tensor {
  const known = optionsOf(`mfcc(x, {coefficients, ${BANK}, power, ${FRAMING}})`, options);
  const { coefficients = 20 } = known;
  requireWhole('mfcc', 'coefficients', coefficients);
  return withTensors('mfcc', [], () => {
    const decibels = powerToDb(melBands('mfcc', x, known));
    const n = lengthOf(decibels);
    // Few coefficients are wanted, so a product with their cosines beats a whole DCT, in memory too.
    const cosines = idct(eye(Math.min(coefficients, n), decibels.dtype), { n, norm: 'ortho' });
    return matMul(decibels, cosines, { transposeB: true });
  });
}
