import * as tf from '@tensorflow/tfjs-core';
import { PNG } from 'pngjs';

const MOST_COLUMNS = 1600;
const MOST_ROWS = 600;
const RANGE_DB = 90;

/** Draws [frames, bins] amplitudes from black through red and yellow to white, the loudest. */
export function spectrogramPng(amplitude: tf.Tensor2D): Buffer {
  const [frames, bins] = amplitude.shape;
  const cell: [number, number] = [Math.ceil(frames / MOST_COLUMNS), Math.ceil(bins / MOST_ROWS)];
  const rgba = tf.tidy(() => {
    const peaks = tf.maxPool(tf.expandDims<tf.Tensor3D>(amplitude, 2), cell, cell, 'same');
    const upright = tf.reverse(tf.transpose(peaks, [1, 0, 2]), 0);
    const decibels = tf.mul(
      tf.log(tf.div(upright, tf.maximum(tf.max(upright), 1e-10))),
      20 / Math.LN10,
    );
    const heat = tf.maximum(tf.add(1, tf.div(decibels, RANGE_DB)), 0);
    return tf.mul(tf.clipByValue(tf.sub(tf.mul(heat, 3), [0, 1, 2, -1]), 0, 1), 255);
  });
  const png = new PNG({ height: rgba.shape[0], width: rgba.shape[1] });
  png.data.set(rgba.dataSync());
  rgba.dispose();
  return PNG.sync.write(png);
}
