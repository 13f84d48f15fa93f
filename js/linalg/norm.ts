import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { type Axes, axisOf, listOf } from '../api/axes.js';
import { zeros } from '../api/create.js';
import { inDouble } from '../api/elementwise.js';
import { equal, where } from '../api/logic.js';
import { abs } from '../api/math.js';
import type { Operand } from '../api/operands.js';
import { requireOneOf } from '../api/options.js';
import { cast } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { precisionOf } from '../dtypes.js';
import { sum } from '../gradients/broadcast.js';
import { transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { withMatrices } from './install.js';
import { runFunction } from './kernels.js';
import { powerNorm } from './power_norm.js';

export interface NormOptions {
  /** By default the square root of the sum of squares. A matrix takes ±1, ±2, ±Infinity, 'fro' and 'nuc'. */
  ord?: number | 'fro' | 'nuc';
  /** One axis for a vector norm, or two for a matrix norm. By default all of them. */
  axis?: Axes;
  keepDims?: boolean;
}

const MATRIX_ORDERS = [1, -1, 2, -2, Infinity, -Infinity, 'fro', 'nuc'];

const magnitude = (x: Tensor) => abs(inDouble(x));

/** The largest along an axis for a positive order, and otherwise the smallest. */
function extreme(x: Tensor, axis: number, ord: number): Tensor {
  if (x.shape[axis] > 0) {
    if (ord > 0) return run('Max', { x }, { reductionIndices: [axis], keepDims: true });
    return run('Min', { x }, { axis: [axis], keepDims: true });
  }
  if (ord < 0) throw new Error(`norm: an empty axis has no smallest element, for ord ${ord}.`);
  return zeros(x.shape.with(axis, 1), 'float64');
}

function vectorNorm(x: Tensor, axis: number, ord: number): Tensor {
  if (!Number.isFinite(ord)) return extreme(magnitude(x), axis, ord);
  if (ord === 1) return sum(magnitude(x), [axis]);
  if (ord !== 0) return powerNorm(x, [axis], ord);
  // Order 0 counts the nonzero elements. Taking the zeros from `sizes` keeps the result connected
  // to `x`, so that its gradient is 0 and not an Error.
  const sizes = magnitude(x);
  return sum(where(equal(sizes, 0), sizes, 1), [axis]);
}

function matrixNorm(x: Tensor, [row, column]: number[], ord: number | string): Tensor {
  if (ord === 'fro') return powerNorm(x, [row, column], 2);
  if (typeof ord === 'number' && Math.abs(ord) !== 2) {
    const [summed, compared] = Number.isFinite(ord) ? [row, column] : [column, row];
    return extreme(sum(magnitude(x), [summed]), compared, ord);
  }
  const others = [...x.shape.keys()].filter((axis) => axis !== row && axis !== column);
  const values = runFunction('svdvals', { a: transpose(inDouble(x), [...others, row, column]) });
  const last = others.length;
  return typeof ord === 'number' ? extreme(values, last, ord) : sum(values, [last]);
}

function normOver(x: Tensor, axes: number[], ord: number | string | undefined): Tensor {
  if (ord === undefined) return powerNorm(x, axes, 2);
  if (axes.length === 2) {
    requireOneOf('norm', 'the ord of a matrix', ord, MATRIX_ORDERS);
    return matrixNorm(x, axes, ord);
  }
  if (typeof ord !== 'number' || Number.isNaN(ord))
    throw new Error(`norm: the ord of a vector must be a number, not ${ord}.`);
  return vectorNorm(x, axes[0], ord);
}

/** A vector or matrix norm, as NumPy's. */
export const norm = /* @__PURE__ */ checked(
  'norm(x, {ord, axis, keepDims})',
  (operand: Operand, given: NormOptions = {}): Tensor => {
    const [ord, axis] = [given.ord ?? undefined, given.axis ?? undefined];
    return withMatrices('norm', [operand], ([x]) => {
      if (x.dtype === 'string') throw new Error('norm: it takes numbers, not strings.');
      const listed = axis === undefined ? [...x.shape.keys()] : listOf(axis);
      const axes = listed.map((each) => axisOf('norm', x, each));
      const isVectorOrMatrix = axes.length === 1 || (axes.length === 2 && axes[0] !== axes[1]);
      if (!isVectorOrMatrix && (ord !== undefined || axis !== undefined))
        throw new Error(`norm: it needs one axis, or two different ones, not [${axes}].`);

      const result = normOver(x, axes, ord);
      const shape = x.shape.flatMap((extent, each) => {
        if (!axes.includes(each)) return extent;
        return given.keepDims ? 1 : [];
      });
      return reshape(cast(result, precisionOf(x.dtype)), shape);
    });
  },
);
