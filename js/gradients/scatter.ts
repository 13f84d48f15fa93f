// Gathering and scattering, each of which is the gradient of the other.
import { reshape, type Tensor, util } from '@tensorflow/tfjs-core';
import { arange } from '../api/create.js';
import { add, maximum, mul } from '../api/math.js';
import { gather, padAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';

/** `count` consecutive indices from `start`. */
export const integers = (count: number, start = 0): Tensor =>
  arange(start, start + count, 1, 'int32');

/** Like `gather`, but a negative index reads zeros. */
export function gatherOrZero(x: Tensor, indices: Tensor, axis = 0, batchDims = 0): Tensor {
  return gather(padAxis(x, axis, 1, 0), maximum(add(indices, 1), 0), axis, batchDims);
}

/** Rows with a negative id are dropped. */
export function segmentSum(x: Tensor, segmentIds: Tensor, numSegments: number): Tensor {
  return run('UnsortedSegmentSum', { x, segmentIds }, { numSegments });
}

/** The adjoint of `gather` from a tensor of `shape`. `axis` and `batchDims` must not be negative. */
export function scatterAdd(
  values: Tensor,
  indices: Tensor,
  shape: number[],
  axis: number,
  batchDims = 0,
): Tensor {
  const sizeOf = (from: number, to?: number) => util.sizeFromShape(shape.slice(from, to));
  const [batches, slices, length] = [sizeOf(0, batchDims), sizeOf(batchDims, axis), shape[axis]];
  const picks = util.sizeFromShape(indices.shape.slice(batchDims));
  const starts = reshape(mul(integers(batches * slices), length), [batches, slices, 1]);
  const ids = add(starts, reshape(indices, [batches, 1, picks]));
  const rows = reshape(values, [batches, slices, picks, sizeOf(axis + 1)]);
  return reshape(segmentSum(rows, ids, batches * slices * length), shape);
}
