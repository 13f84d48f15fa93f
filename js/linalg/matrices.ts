// Small formulas on batches of matrices, which the gradients share.
import { reshape, type Tensor, util } from '@tensorflow/tfjs-core';
import { equal, less, lessEqual, where } from '../api/logic.js';
import { add, conj, maximum, minimum, mul, sub } from '../api/math.js';
import { matMul } from '../api/products.js';
import { cast } from '../api/tensors.js';
import { isComplex } from '../dtypes.js';
import { broadcastTo } from '../gradients/broadcast.js';
import { integers } from '../gradients/scatter.js';
import { transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';

export function transposed(x: Tensor): Tensor {
  const last = x.rank - 1;
  return transpose(x, [...x.shape.keys()].with(last - 1, last).with(last, last - 1));
}

export const adjoint = (x: Tensor) => conj(transposed(x));

export const asRow = (x: Tensor) => reshape(x, [...x.shape.slice(0, -1), 1, ...x.shape.slice(-1)]);
export const asColumn = (x: Tensor) => reshape(x, [...x.shape, 1]);
export const asMatrix = (x: Tensor) => reshape(x, [...x.shape, 1, 1]);

/** For each element of a matrix, its row minus its column. */
function depthBelowDiagonal({ shape }: Tensor): Tensor {
  const [rows, columns] = shape.slice(-2);
  return sub(asColumn(integers(rows)), integers(columns));
}

export const isOnDiagonal = (x: Tensor) => equal(depthBelowDiagonal(x), 0);

export function triangle(x: Tensor, lower: boolean): Tensor {
  const depth = depthBelowDiagonal(x);
  return where(lower ? lessEqual(0, depth) : less(depth, 1), x, 0);
}

/** The lower triangle, with the diagonal halved. */
export function lowerHalf(x: Tensor): Tensor {
  return mul(x, minimum(maximum(add(depthBelowDiagonal(x), 0.5), 0), 1));
}

/**
 * The gradient for a function that reads only the lower triangle, where each element also stands
 * for its mirror image.
 */
export const foldedDown = (gradient: Tensor) => lowerHalf(add(gradient, adjoint(gradient)));

export const adjointTimes = (a: Tensor, b: Tensor) => matMul(a, b, { adjointA: true });
export const timesAdjoint = (a: Tensor, b: Tensor) => matMul(a, b, { adjointB: true });

export const skewPart = (x: Tensor) => mul(sub(x, adjoint(x)), 0.5);

/** `x` in double precision, and complex if `like` is. */
export const inDoubleLike = (x: Tensor, like: Tensor) =>
  cast(x, isComplex(like.dtype) ? 'complex128' : 'float64');

function rangeOf(x: Tensor, axis: number, first: number, count: number): Tensor {
  if (count === x.shape.at(axis)) return x;
  const begin = x.shape.map(() => 0).with(axis, first);
  return run('Slice', { x }, { begin, size: x.shape.with(axis, count) });
}

export const rowsOf = (x: Tensor, first: number, count: number) => rangeOf(x, -2, first, count);
export const columnsOf = (x: Tensor, first: number, count: number) => rangeOf(x, -1, first, count);

/** `axis` counts from the end. */
export const joined = (parts: Tensor[], axis: number): Tensor =>
  run('Concat', parts, { axis: parts[0].rank + axis });

/**
 * x yᴴ, summed over the axes along which matrices of `shape` were broadcast to the batch of `y`.
 * Those axes become more columns, so that no product is stored for each member.
 */
export function outerProductsTo(x: Tensor, y: Tensor, shape: number[]): Tensor {
  const batch = y.shape.slice(0, -2);
  const summed = [...batch.keys()].filter((i) => batch[i] !== (shape.at(i - y.rank) ?? 1));
  const kept = [...batch.keys()].filter((i) => !summed.includes(i));
  const copies = util.sizeFromShape(summed.map((i) => batch[i]));
  const sideBySide = (z: Tensor) => {
    const [rows, columns] = z.shape.slice(-2);
    const whole = broadcastTo(z, [...batch, rows, columns]);
    const moved = transpose(whole, [...kept, y.rank - 2, ...summed, y.rank - 1]);
    return reshape(moved, [...shape.slice(0, -2), rows, copies * columns]);
  };
  return timesAdjoint(sideBySide(x), sideBySide(y));
}
