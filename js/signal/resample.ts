import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { type Operand, runKernel } from '../api/operands.js';
import { optionsOf } from '../api/options.js';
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
export function resample<R extends Rank = Rank>(
  x: Operand<R>,
  options: ResampleOptions,
): Tensor<R> {
  const { from, to } = optionsOf('resample(x, {from, to})', options);
  return runKernel('resample', 'Resample', { x }, { from, to });
}

export interface UpfirdnOptions {
  up?: number;
  down?: number;
}

/** Puts the samples `up` apart with zeros between, filters them, and keeps one result in `down`. */
export function upfirdn<R extends Rank = Rank>(
  taps: Operand,
  x: Operand<R>,
  options?: UpfirdnOptions,
): Tensor<R> {
  const { up = 1, down = 1 } = optionsOf('upfirdn(taps, x, {up, down})', options);
  return withCoefficients('upfirdn', [taps], [x], ([weights], [signal]) =>
    run<Tensor<R>>('Upfirdn', { taps: weights, x: signal }, { up, down }),
  );
}
