// Pictures are filtered through their cosine transform, which mirrors them at their edges. A Fourier
// transform would join each edge to the opposite one.
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { gridOf } from './grid.js';
import { backdropFor } from './image_backdrop.js';
import { inPieces, type Progress } from './progress.js';

export interface ImageFilter {
  keep: string;
  /** In cycles for each pixel of the file. */
  cutoff: number;
}

const MOST_SHOWN_SIDE = 1536;
const SPECTRUM_SIDE = 256;

interface Picture {
  /** Height and width. */
  sides: number[];
  /** [3, rows, columns]: as many of the lowest frequencies as can be shown. */
  cosines: tf.Tensor;
}

let picture: Picture | undefined;

function blankCanvas(width: number, height: number): OffscreenCanvasRenderingContext2D {
  return new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
}

function fitted(sides: number[], mostSide: number): number[] {
  const scale = Math.min(1, mostSide / Math.max(...sides));
  return sides.map((side) => Math.max(Math.round(side * scale), 1));
}

/**
 * The peaks of a brightness's spectrum in dB, in cells with zero in the middle, and the cells' edges.
 * `sides` are those of the file, whose pixels are the unit.
 */
function spectrumOf(brightness: tf.Tensor, sides: number[]) {
  const { shape } = brightness;
  const [down, across] = shape.map((side, axis) => {
    const cell = Math.ceil(side / SPECTRUM_SIDE);
    const count = Math.ceil(side / cell);
    const start = (-Math.floor(side / 2) - 0.5) / sides[axis];
    const end = start + (count * cell) / sides[axis];
    return { cell, count, padding: count * cell - side, start, end };
  });
  // The window hides the step between opposite edges. Its mean is 1.
  const [tall, wide] = shape.map((side) => tf.mul(ag.getWindow('hann', side), side > 1 ? 2 : 1));
  const windowed = tf.tidy(() => tf.mul(tf.mul(brightness, wide), tf.expandDims(tall, 1)));
  const power = tf.tidy(() => ag.abs2(ag.fft2(windowed, { norm: 'forward' })));
  const padded = tf.pad(ag.fftshift(power), [
    [0, down.padding],
    [0, across.padding],
  ]);
  const cells = tf.reshape(padded, [down.count, down.cell, across.count, across.cell]);
  return {
    levels: gridOf(ag.powerToDb(tf.max(cells, [1, 3]), { floor: 1e-12, topDb: Infinity })),
    edges: { x1: across.start, x2: across.end, y1: down.start, y2: down.end },
  };
}

function opaquePixelsOf(bitmap: ImageBitmap) {
  const { width, height } = bitmap;
  const context = blankCanvas(width, height);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  const pixels = context.getImageData(0, 0, width, height);
  const backdrop = backdropFor(pixels);
  if (backdrop === undefined) return { pixels, backdrop };
  context.globalCompositeOperation = 'destination-over';
  context.fillStyle = `rgb(${backdrop} ${backdrop} ${backdrop})`;
  context.fillRect(0, 0, width, height);
  return { pixels: context.getImageData(0, 0, width, height), backdrop };
}

/** Keeps what the filter needs of a picture. Gives its size, and the grey that was put behind it. */
export async function openImage(bitmap: ImageBitmap, progress: Progress) {
  const { pixels, backdrop } = opaquePixelsOf(bitmap);
  const { data, width, height } = pixels;
  const [rows, columns] = fitted([height, width], MOST_SHOWN_SIDE);
  const acrossOnly = new Float32Array(height * 3 * columns);
  await inPieces(height, Math.ceil(2 ** 19 / width), progress, (top, count) =>
    tf.tidy(() => {
      const strip = new Float32Array(data.subarray(4 * width * top, 4 * width * (top + count)));
      const rgb = tf.transpose(
        tf.slice(tf.tensor(strip, [count, width, 4]), 0, [count, width, 3]),
        [0, 2, 1],
      );
      const cosines = tf.slice(ag.dct(rgb, { norm: 'forward' }), 0, [count, 3, columns]);
      acrossOnly.set(cosines.dataSync(), top * 3 * columns);
    }),
  );
  const cosines = tf.tidy(() => {
    const both = ag.dct(tf.tensor(acrossOnly, [height, 3, columns]), { axis: 0, norm: 'forward' });
    return tf.transpose(tf.slice(both, 0, [rows, 3, columns]), [1, 0, 2]);
  });
  picture?.cosines.dispose();
  picture = { sides: [height, width], cosines };
  return { width, height, backdrop };
}

/** A Gaussian filter that passes half the amplitude at the cut-off. */
function gainAt(
  down: tf.TensorLike,
  across: tf.TensorLike,
  { keep, cutoff }: ImageFilter,
): tf.Tensor {
  const radiusSquared = tf.add(tf.expandDims(tf.square(down), 1), tf.square(across));
  const lowPass = tf.exp(tf.mul(radiusSquared, -Math.LN2 / cutoff ** 2));
  return keep === 'low' ? lowPass : tf.sub(1, lowPass);
}

/** Dropping the higher frequencies shrinks a side without aliasing. A fade softens the ringing. */
function shrinking(side: number, shownSide: number) {
  const indices = Array.from({ length: shownSide }, (_, k) => k);
  const fade = (k: number) => Math.sin(Math.PI * Math.min(1 - k / shownSide, 0.5)) ** 2;
  return {
    frequencies: indices.map((k) => k / (2 * side)),
    gains: indices.map((k) => (shownSide < side ? fade(k) : 1)),
  };
}

function planesOf(cosines: tf.Tensor): tf.Tensor {
  return ag.idct(ag.idct(cosines, { norm: 'forward' }), { axis: -2, norm: 'forward' });
}

/** The filtered picture, no larger than `mostSide`, and the spectrum of what that size can hold. */
export function filterImage(filter: ImageFilter, mostSide: number) {
  const { sides, cosines } = picture as Picture;
  const [height, width] = fitted(sides, Math.min(mostSide, MOST_SHOWN_SIDE));
  const [down, across] = [shrinking(sides[0], height), shrinking(sides[1], width)];
  const { rgba, ...spectrum } = tf.tidy(() => {
    const gain = gainAt(down.frequencies, across.frequencies, filter);
    const kept = tf.mul(tf.slice(cosines, 0, [3, height, width]), gain);
    const planes = planesOf(tf.mul(kept, tf.outerProduct(down.gains, across.gains)));
    // Without its low frequencies a picture averages zero, so it is shown around mid-grey.
    const rgb = tf.transpose(tf.add(planes, filter.keep === 'low' ? 0 : 128), [1, 2, 0]);
    return {
      rgba: tf.concat([rgb, tf.fill([height, width, 1], 255)], 2).dataSync(),
      ...spectrumOf(planesOf(tf.div(tf.mean(kept, 0), 255)), sides),
    };
  });
  return { pixels: new ImageData(new Uint8ClampedArray(rgba), width, height), ...spectrum };
}

/** A wheel of phase colours, whose spokes get finer towards the middle. */
export async function exampleImage(): Promise<File> {
  const context = blankCanvas(512, 512);
  context.fillStyle = '#17142b';
  context.fillRect(0, 0, 512, 512);
  for (let spoke = 0; spoke < 36; spoke++) {
    context.fillStyle = `oklch(0.78 0.16 ${spoke * 10})`;
    context.beginPath();
    context.moveTo(256, 256);
    context.arc(256, 256, 228, (spoke * Math.PI) / 18, ((spoke + 0.55) * Math.PI) / 18);
    context.fill();
  }
  return new File([await context.canvas.convertToBlob()], 'Colour wheel');
}
