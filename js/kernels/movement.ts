// Direct calls of the kernels that move values. tfjs-core's functions refuse some dtypes, or copy
// their input first.
import type { Tensor } from '@tensorflow/tfjs-core';
import { run } from '../tfjs/engine.js';

export const reverse = (x: Tensor, dims: number[]): Tensor => run('Reverse', { x }, { dims });

export const transpose = (x: Tensor, perm: number[]): Tensor => run('Transpose', { x }, { perm });

export function pad(x: Tensor, paddings: number[][]): Tensor {
  return run('PadV2', { x }, { paddings, constantValue: 0 });
}

export function padAxis(x: Tensor, axis: number, before: number, after: number): Tensor {
  return pad(x, x.shape.map(() => [0, 0]).with(axis, [before, after]));
}

export function slice(x: Tensor, begin: number[], size: number[]): Tensor {
  return run('Slice', { x }, { begin, size });
}

export function sliceAxis(x: Tensor, axis: number, begin: number, size: number): Tensor {
  return slice(x, x.shape.map(() => 0).with(axis, begin), x.shape.with(axis, size));
}

/** Crops or zero-pads the end of every axis. */
export function resize(x: Tensor, shape: number[]): Tensor {
  const size = shape.map((extent, axis) => Math.min(extent, x.shape[axis]));
  const origin = shape.map(() => 0);
  const paddings = shape.map((extent, axis) => [0, extent - size[axis]]);
  return pad(slice(x, origin, size), paddings);
}

export function resizeLast(x: Tensor, length: number): Tensor {
  return resize(x, x.shape.with(-1, length));
}

export function gather(x: Tensor, indices: Tensor, axis = 0, batchDims = 0): Tensor {
  return run('GatherV2', { x, indices }, { axis, batchDims });
}

/** The extent of the last axis. */
export const lengthOf = (x: Tensor): number => x.shape[x.rank - 1];
