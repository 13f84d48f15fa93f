import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { type Axes, axisOf, listOf } from '../api/axes.js';
import type { Operand } from '../api/operands.js';
import { requireOneOf } from '../api/options.js';
import { checked } from '../arguments.js';
import { isComplex, precisionOf } from '../dtypes.js';
// biome-ignore format: a list of names
import {
  cast, equal, fill, pow, replaceZeros, run, sum, transpose, where,
} from '../gradients/ops.js';
import { withMatrices } from './install.js';
import { runFunction } from './kernels.js';

export interface NormOptions {
  /** By default the square root of the sum of squares. A matrix takes ±1, ±2, ±Infinity, 'fro' and 'nuc'. */
  ord?: number | 'fro' | 'nuc';
  /** One axis for a vector norm, or two for a matrix norm. By default all of them. */
  axis?: Axes;
  keepDims?: boolean;
}

const MATRIX_ORDERS = [1, -1, 2, -2, Infinity, -Infinity, 'fro', 'nuc'];

const abs = (x: Tensor) => run('Abs', { x });

/** The largest along an axis for a positive order, and otherwise the smallest. */
function extreme(x: Tensor, axis: number, ord: number): Tensor {
  if (x.shape[axis] > 0) {
    if (ord > 0) return run('Max', { x }, { reductionIndices: [axis], keepDims: true });
    return run('Min', { x }, { axis: [axis], keepDims: true });
  }
  if (ord < 0) throw new Error(`norm: an empty axis has no smallest element, for ord ${ord}.`);
  return fill(x.shape.with(axis, 1), 0, 'float64');
}

/** The slope of a root is infinite at 0, where a norm's gradient is taken as 0. */
function root(x: Tensor, of: (positive: Tensor) => Tensor): Tensor {
  return where(equal(x, 0), 0, of(replaceZeros(x, 1)));
}

function euclidean(x: Tensor, axes: number[]): Tensor {
  return root(sum(run('Abs2', { x }), axes), (squares) => run('Sqrt', { x: squares }));
}

function vectorNorm(x: Tensor, axis: number, ord: number): Tensor {
  if (ord === 2) return euclidean(x, [axis]);
  const sizes = abs(x);
  if (!Number.isFinite(ord)) return extreme(sizes, axis, ord);
  if (ord === 1) return sum(sizes, [axis]);
  // Counting the zeros as themselves gives the tape a path to x, along which the slope is 0.
  if (ord === 0) return sum(where(equal(sizes, 0), sizes, 1), [axis]);
  const total = sum(pow(sizes, ord), [axis]);
  return ord > 0 ? root(total, (positive) => pow(positive, 1 / ord)) : pow(total, 1 / ord);
}

function matrixNorm(x: Tensor, [row, column]: number[], ord: number | string): Tensor {
  if (ord === 'fro') return euclidean(x, [row, column]);
  if (typeof ord === 'number' && Math.abs(ord) !== 2) {
    const [summed, compared] = Number.isFinite(ord) ? [row, column] : [column, row];
    return extreme(sum(abs(x), [summed]), compared, ord);
  }
  const others = [...x.shape.keys()].filter((axis) => axis !== row && axis !== column);
  const values = runFunction('svdvals', { a: transpose(x, [...others, row, column]) });
  const last = others.length;
  return typeof ord === 'number' ? extreme(values, last, ord) : sum(values, [last]);
}

function normOver(x: Tensor, axes: number[], ord: number | string | undefined): Tensor {
  if (ord === undefined) return euclidean(x, axes);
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

      // In double, the powers of a float32 neither overflow nor underflow.
      const result = normOver(cast(x, isComplex(x.dtype) ? 'complex128' : 'float64'), axes, ord);
      const shape = x.shape.flatMap((extent, each) => {
        if (!axes.includes(each)) return extent;
        return given.keepDims ? 1 : [];
      });
      return reshape(cast(result, precisionOf(x.dtype)), shape);
    });
  },
);
