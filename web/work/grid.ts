import type * as tf from '@tensorflow/tfjs-core';

/** A matrix to plot, row by row. */
export type Grid = { values: Float32Array; width: number; height: number };

export function gridOf(matrix: tf.Tensor): Grid {
  const [height, width] = matrix.shape;
  return { values: matrix.dataSync() as Float32Array, width, height };
}
