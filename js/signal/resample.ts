import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { type Operand, runKernel } from '../api/operands.js';
import { checked } from '../arguments.js';
import { run } from '../tfjs/engine.js';
import { withCoefficients } from './coefficients.js';

export interface ResampleOptions {
  from: number;
  to: number;
}

/**
 * Converts between whole sample rates, with no delay. The response is flat within 0.001 dB up to 90% of
 * the lower Nyquist frequency, and whatever lies above that frequency is 100 dB down.
 */
export const resample = /* @__PURE__ */ checked(
  'resample(x, {from, to})',
  <R extends Rank = Rank>(x: Operand<R>, { from, to }: ResampleOptions): Tensor<R> =>
    runKernel('resample', 'Resample', { x }, { from, to }),
);

export interface UpfirdnOptions {
  up?: number;
  down?: number;
}

/** Puts the samples `up` apart with zeros between, filters them, and keeps one result in `down`. */
export const upfirdn = /* @__PURE__ */ checked(
  'upfirdn(taps, x, {up, down})',
  <R extends Rank = Rank>(
    taps: Operand,
    x: Operand<R>,
    { up = 1, down = 1 }: UpfirdnOptions = {},
  ): Tensor<R> => {
    return withCoefficients('upfirdn', [taps], [x], ([weights], [signal]) =>
      run<Tensor<R>>('Upfirdn', { taps: weights, x: signal }, { up, down }),
    );
  },
);
