import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, runKernel } from '../api/operands.js';
import { optionsOf } from '../api/options.js';

export interface ConvolveOptions {
  mode?: 'full' | 'same' | 'valid';
  /**
   * `'auto'` takes the faster method, but keeps what the direct one guarantees: a NaN or infinity
   * reaches only the outputs that it touches, and whole numbers give exact sums.
   */
  method?: 'auto' | 'direct' | 'fft';
}

/** Convolves along the last axis with a 1-D kernel. */
export function convolve(x: Operand, kernel: Operand, options?: ConvolveOptions): Tensor {
  const { mode = 'full', method } = optionsOf('convolve(x, kernel, {mode, method})', options);
  return runKernel('convolve', 'Convolve', { x, kernel }, { mode, method });
}
