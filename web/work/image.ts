import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { type Grid, gridOf } from './grid.js';

const PLOT_SIDE = 256;

let picture: { spectrum: tf.Tensor; height: number; width: number } | undefined;

/** Keeps a picture's spectrum, and returns that of its brightness in dB, with zero in the middle. */
export function openImage({ data, width, height }: ImageData): Grid {
  const rgb = tf.tidy(() => {
    const rgba = tf.tensor(Float32Array.from(data), [height, width, 4]);
    return tf.transpose(tf.slice(rgba, 0, [height, width, 3]), [2, 0, 1]);
  });
  picture?.spectrum.dispose();
  picture = { spectrum: ag.rfft2(rgb), height, width };

  const decibels = tf.tidy(() => {
    const spectrum = ag.fft2(tf.div(tf.mean(rgb, 0), 255), { norm: 'forward' });
    const amplitude = tf.expandDims(tf.abs(ag.fftshift(spectrum)), 2) as tf.Tensor3D;
    const cell = Math.ceil(Math.max(height, width) / PLOT_SIDE);
    const peaks = tf.squeeze(tf.maxPool(amplitude, cell, cell, 'same'), [2]);
    return gridOf(tf.mul(tf.log(tf.maximum(peaks, 1e-6)), 20 / Math.LN10));
  });
  rgb.dispose();
  return decibels;
}

/** A Gaussian filter that passes half the amplitude at `cutoff` cycles per pixel. */
export function filterImage(keep: string, cutoff: number): ImageData {
  const { spectrum, height, width } = picture as NonNullable<typeof picture>;
  const pixels = tf.tidy(() => {
    const down = tf.expandDims(ag.fftfreq(height), 1);
    const radiusSquared = tf.add(tf.square(down), tf.square(ag.rfftfreq(width)));
    const lowPass = tf.exp(tf.mul(radiusSquared, -Math.LN2 / cutoff ** 2));
    const gain = keep === 'low' ? lowPass : tf.sub(1, lowPass);
    const filtered = ag.irfft2(ag.mul(spectrum, gain), { shape: [height, width] });
    // Without its low frequencies a picture averages zero, so it is shown around mid-grey.
    const rgb = tf.transpose(tf.add(filtered, keep === 'low' ? 0 : 128), [1, 2, 0]);
    return tf.concat([rgb, tf.fill([height, width, 1], 255)], 2).dataSync();
  });
  return new ImageData(new Uint8ClampedArray(pixels), width, height);
}
