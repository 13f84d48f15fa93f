import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import type { AxisOptions } from '../api/arrays.js';
import { type Operand, withTensors } from '../api/operands.js';
import { checked } from '../arguments.js';
import { run } from '../tfjs/engine.js';
import { alongAxis } from './along_axis.js';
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
  'resample(x, {from, to, axis})',
  <R extends Rank = Rank>(
    x: Operand<R>,
    { from, to, axis }: ResampleOptions & AxisOptions,
  ): Tensor<R> =>
    withTensors('resample', [x], ([signal]) =>
      alongAxis('resample', axis, [signal], (rows) =>
        run<Tensor<R>>('Resample', { x: rows }, { from, to }),
      ),
    ),
);

export interface UpfirdnOptions extends AxisOptions {
  up?: number;
  down?: number;
}

/** Puts the samples `up` apart with zeros between, filters them, and keeps one result in `down`. */
export const upfirdn = /* @__PURE__ */ checked(
  'upfirdn(taps, x, {up, down, axis})',
  <R extends Rank = Rank>(
    taps: Operand,
    x: Operand<R>,
    { up = 1, down = 1, axis }: UpfirdnOptions = {},
  ): Tensor<R> => {
    return withCoefficients('upfirdn', [taps], [x], ([weights], [signal]) =>
      alongAxis('upfirdn', axis, [signal], (rows) =>
        run<Tensor<R>>('Upfirdn', { taps: weights, x: rows }, { up, down }),
      ),
    );
  },
);
