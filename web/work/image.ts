// Pictures are filtered through their cosine transform, which mirrors them at their edges. A Fourier
// transform would join each edge to the opposite one.
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { gridOf } from './grid.js';
import { inPieces, type Progress } from './progress.js';

export interface ImageFilter {
  keep: string;
  /** In cycles for each pixel of the file. */
  cutoff: number;
}

const MOST_PIXELS = 2 ** 26;
/** Browsers have no wider canvas. */
const MOST_SIDE = 16384;
const MOST_SHOWN_SIDE = 1536;
const SPECTRUM_SIDE = 256;

interface Picture {
  /** Height and width. */
  sides: number[];
  /** [3, rows, columns]: as many of the lowest frequencies as can be shown. */
  cosines: tf.Tensor;
  spectrum: ReturnType<typeof spectrumOf>;
}

let picture: Picture | undefined;

function whiteCanvas(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext(
    '2d',
  ) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  return context;
}

function fitted(sides: number[], mostSide: number): number[] {
  const scale = Math.min(1, mostSide / Math.max(...sides));
  return sides.map((side) => Math.max(Math.round(side * scale), 1));
}

/** The peaks of a brightness's spectrum in cells, with zero in the middle, and the cells' edges. */
function spectrumOf(brightness: tf.Tensor) {
  const { shape } = brightness;
  const [down, across] = shape.map((side) => {
    const cell = Math.ceil(side / SPECTRUM_SIDE);
    const count = Math.ceil(side / cell);
    const start = (-Math.floor(side / 2) - 0.5) / side;
    const centres = Array.from({ length: count }, (_, i) => start + ((i + 0.5) * cell) / side);
    return {
      cell,
      padding: count * cell - side,
      centres,
      start,
      end: start + (count * cell) / side,
    };
  });
  // The window hides the step between opposite edges. Its mean is 1.
  const [tall, wide] = shape.map((side) => tf.mul(ag.getWindow('hann', side), side > 1 ? 2 : 1));
  const windowed = tf.tidy(() => tf.mul(tf.mul(brightness, wide), tf.expandDims(tall, 1)));
  const power = tf.tidy(() => ag.abs2(ag.fft2(windowed, { norm: 'forward' })));
  const padded = tf.pad(ag.fftshift(power), [
    [0, down.padding],
    [0, across.padding],
  ]);
  const cells = tf.reshape(padded, [
    down.centres.length,
    down.cell,
    across.centres.length,
    across.cell,
  ]);
  return { peaks: tf.max(cells, [1, 3]), down, across };
}

async function rgbaOf(file: Blob): Promise<ImageData> {
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  if (width * height > MOST_PIXELS || Math.max(width, height) > MOST_SIDE) {
    const limits = `${MOST_PIXELS} pixels, and ${MOST_SIDE} on a side`;
    throw new Error(`it has ${width} × ${height} pixels, and the limit is ${limits}.`);
  }
  const context = whiteCanvas(width, height);
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/** Keeps what the filter needs of a picture, and gives its size. */
export async function openImage(file: Blob, progress: Progress) {
  const { data, width, height } = await rgbaOf(file);
  const [rows, columns] = fitted([height, width], MOST_SHOWN_SIDE);
  const brightness = new Float32Array(width * height);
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
      brightness.set(tf.div(tf.mean(rgb, 1), 255).dataSync(), top * width);
    }),
  );
  const cosines = tf.tidy(() => {
    const both = ag.dct(tf.tensor(acrossOnly, [height, 3, columns]), { axis: 0, norm: 'forward' });
    return tf.transpose(tf.slice(both, 0, [rows, 3, columns]), [1, 0, 2]);
  });
  const spectrum = tf.tidy(() => spectrumOf(tf.tensor(brightness, [height, width])));
  tf.dispose([picture?.cosines, picture?.spectrum.peaks]);
  picture = { sides: [height, width], cosines, spectrum };
  return { width, height };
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

/** The filtered picture, no larger than `mostSide`, and its spectrum in dB. */
export function filterImage(filter: ImageFilter, mostSide: number) {
  const { sides, cosines, spectrum } = picture as Picture;
  const [height, width] = fitted(sides, Math.min(mostSide, MOST_SHOWN_SIDE));
  const [down, across] = [shrinking(sides[0], height), shrinking(sides[1], width)];
  const rgba = tf.tidy(() => {
    const fade = tf.outerProduct(down.gains, across.gains);
    const gain = tf.mul(gainAt(down.frequencies, across.frequencies, filter), fade);
    const kept = tf.mul(tf.slice(cosines, 0, [3, height, width]), gain);
    const planes = ag.idct(ag.idct(kept, { norm: 'forward' }), { axis: 1, norm: 'forward' });
    // Without its low frequencies a picture averages zero, so it is shown around mid-grey.
    const rgb = tf.transpose(tf.add(planes, filter.keep === 'low' ? 0 : 128), [1, 2, 0]);
    return tf.concat([rgb, tf.fill([height, width, 1], 255)], 2).dataSync();
  });
  const levels = tf.tidy(() => {
    const gain = gainAt(spectrum.down.centres, spectrum.across.centres, filter);
    const power = tf.mul(spectrum.peaks, tf.square(gain));
    return gridOf(ag.powerToDb(power, { floor: 1e-12, topDb: Infinity }));
  });
  const edges = {
    x1: spectrum.across.start,
    x2: spectrum.across.end,
    y1: spectrum.down.start,
    y2: spectrum.down.end,
  };
  return { pixels: new ImageData(new Uint8ClampedArray(rgba), width, height), levels, edges };
}

/** A wheel of phase colours, whose spokes get finer towards the middle. */
export async function exampleImage(): Promise<File> {
  const context = whiteCanvas(512, 512);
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
