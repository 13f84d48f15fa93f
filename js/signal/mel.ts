// Mel spectrograms and what is made of them, with librosa's conventions and defaults.

import { type Rank, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { eye } from '../api/create.js';
import { abs, log10, maximum, mul, sub } from '../api/math.js';
import { type Operand, runKernel, withTensors } from '../api/operands.js';
import { requireWhole } from '../api/options.js';
import { matMul } from '../api/products.js';
import type { TensorOf } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { type DType, isComplex } from '../dtypes.js';
import { lengthOf } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { idct } from './dct.js';
import { type Features, FRAMING } from './framing.js';
import {
  BANK,
  type BankOptions,
  bankOf,
  type MelSpectrogramOptions,
  melBands,
} from './mel_bands.js';

export type { MelSpectrogramOptions };

export interface MelFilterbankOptions<D extends DType = DType> extends BankOptions {
  fftLength: number;
  dtype?: D;
}

export interface MfccOptions extends MelSpectrogramOptions {
  /** 20 by default. */
  coefficients?: number;
  /** The range of decibels that is kept: 80 by default. `Infinity` keeps all. */
  topDb?: number;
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

function requireTopDb(caller: string, topDb: number): void {
  if (typeof topDb !== 'number' || !(topDb >= 0))
    throw new Error(`${caller}: topDb must be 0 or more, or Infinity for no limit, not ${topDb}.`);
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
  requireTopDb('powerToDb', topDb);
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
  `mfcc(x, {coefficients, topDb, ${BANK}, power, ${FRAMING}})`,
  <Signal extends Operand>(x: Signal, options: MfccOptions) => {
    const { coefficients = 20, topDb = 80 } = options;
    requireWhole('mfcc', 'coefficients', coefficients);
    requireTopDb('mfcc', topDb);
    return withTensors('mfcc', [], () => {
      const decibels = powerToDb(melBands('mfcc', x, options), { topDb });
      const n = lengthOf(decibels);
      // Only a few coefficients are wanted, so a product with their cosines takes less time and
      // memory than a whole DCT.
      const cosines = idct(eye(Math.min(coefficients, n), decibels.dtype), { n, norm: 'ortho' });
      return matMul(decibels, cosines, { transposeB: true });
    }) as Features<Signal>;
  },
);
