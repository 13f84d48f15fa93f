import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import type { AxisOptions } from '../api/arrays.js';
import { type Operand, runKernel } from '../api/operands.js';
import { checked } from '../arguments.js';

/** Adds whole turns to phases, so that neighbours differ by at most pi. */
export const unwrap = /* @__PURE__ */ checked(
  'unwrap(x, {axis})',
  <R extends Rank = Rank>(x: Operand<R>, { axis = -1 }: AxisOptions = {}): Tensor<R> =>
    runKernel('unwrap', 'Unwrap', { x }, { axis }),
);
