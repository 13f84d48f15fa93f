// What the gradients do where a matrix does not determine its factors.
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { lessEqual, where } from '../api/logic.js';
import { abs, div, maximum, mul, sub } from '../api/math.js';
import { matMul } from '../api/products.js';
import { cast } from '../api/tensors.js';
import { activeBackend } from '../current_backend.js';
import { sum } from '../gradients/broadcast.js';
import { runFunction } from './kernels.js';
import { adjointTimes, asColumn, asRow, columnsOf } from './matrices.js';
import { WEIGHTINGS, type Weighting, weightingOf } from './weighting.js';

/** The attribute that keeps an Error from naming a kernel that the user never called. */
export const inGradientOf = (name: string) => ({
  errorPrefix: `Cannot compute the gradient of ${name}`,
});

/**
 * Averages the gradient over equal values, as `max` does for ties, so that it does not depend on
 * which vectors were chosen for them.
 */
export function sharedAmongTies(values: Tensor, gradient: Tensor): Tensor {
  const rounding = 8 * values.shape[values.rank - 1] * Number.EPSILON;
  const gaps = abs(sub(asRow(values), asColumn(values)));
  const isTied = lessEqual(gaps, mul(abs(asRow(values)), rounding));
  const total = (x: Tensor | number) => sum(where(isTied, x, 0), [values.rank]);
  return reshape(div(total(asRow(gradient)), maximum(total(1), 1)), values.shape);
}

/**
 * Runs a kernel that marks the terms to leave out of the gradient of `caller`, or refuses it. The
 * kernel is told how the loss weighs `vectors`, as `weightingOf` finds.
 */
export function marksOf(
  caller: string,
  kernel: string,
  operands: Record<string, Tensor>,
  vectors: Tensor[],
  weights: Tensor[] = [],
): Tensor {
  const assuming = (weighting: Weighting) => {
    const attrs = { weighting: WEIGHTINGS.indexOf(weighting), ...inGradientOf(caller) };
    return cast(runFunction(kernel, operands, attrs), 'bool');
  };
  // A program must also serve the matrices that come later.
  if (activeBackend(caller).caller.listener) return assuming(weightingOf(vectors, weights));
  try {
    // For most matrices the weighting does not matter, which saves searching the tape.
    return assuming('unknown');
  } catch {
    return assuming(weightingOf(vectors, weights));
  }
}

/**
 * The first `count` columns of an orthonormal factor, and their gradient. The loss may use the span
 * of the other columns, which turns only as these do.
 */
export function reducedFactor(caller: string, q: Tensor, dq: Tensor, count: number): Tensor[] {
  const extra = q.shape[q.rank - 1] - count;
  if (extra === 0) return [q, dq];
  const [columns, gradient] = [q, dq].map((x) => columnsOf(x, count, extra));
  const ones = runFunction('checkExtraColumns', { columns, gradient }, inGradientOf(caller));
  const reduced = columnsOf(q, 0, count);
  const turns = mul(adjointTimes(gradient, reduced), ones);
  return [reduced, sub(columnsOf(dq, 0, count), matMul(columns, turns))];
}
