// Broadcasting and summing, each of which is the gradient of the other.
import { reshape, type Tensor, util } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { add } from '../api/math.js';
import { run } from '../tfjs/engine.js';

/** Core's `broadcastTo` fails for an empty shape. */
export function broadcastTo(x: Tensor, shape: number[]): Tensor {
  return util.arraysEqual(x.shape, shape) ? x : add(x, zeros(shape));
}

/** Sums over axes, and keeps them with length 1. */
export const sum = (x: Tensor, axis: number[]): Tensor =>
  run('Sum', { x }, { axis, keepDims: true });

/** Sums over the axes along which a tensor of `shape` was broadcast. */
export function sumTo(x: Tensor, shape: number[]): Tensor {
  if (util.arraysEqual(x.shape, shape)) return x;
  const axes = [...x.shape.keys()].filter((i) => x.shape[i] !== (shape.at(i - x.rank) ?? 1));
  return reshape(axes.length > 0 ? sum(x, axes) : x, shape);
}
