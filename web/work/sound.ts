import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { WaveFile } from 'wavefile';
import { gridOf } from './grid.js';

const FRAME = 1024;
const STEP = FRAME / 4;
const FRAMING = { frameLength: FRAME, frameStep: STEP };
const PLOT_COLUMNS = 640;
const PLOT_ROWS = 256;

/** A song is filtered in pieces of about this many frames, to bound memory and report progress. */
const PIECE_FRAMES = 2048;

export interface SoundFilter {
  lowHz: number;
  highHz: number;
  gateDb: number;
}

let signal: tf.Tensor | undefined;
let sampleRate = 0;

/** Keeps a recording, mixed down to one channel. */
export function openSound(channels: Float32Array[], rate: number): void {
  const mixed = tf.tidy(() =>
    tf.div(tf.addN(channels.map((samples) => tf.tensor(samples))), channels.length),
  );
  signal?.dispose();
  signal = mixed;
  sampleRate = rate;
}

/** Samples [begin, begin + length), with silence outside the recording. */
function excerpt(x: tf.Tensor, begin: number, length: number): tf.Tensor {
  const before = Math.max(-begin, 0);
  const inside = Math.min(length - before, x.size - begin - before);
  return tf.pad(tf.slice(x, begin + before, inside), [[before, length - before - inside]]);
}

/** Filters `columns` plot columns of `framesEach` frames, from sample `begin` on. */
function filterPiece(
  x: tf.Tensor,
  filter: SoundFilter,
  begin: number,
  columns: number,
  framesEach: number,
) {
  const frames = columns * framesEach;
  // With a frame's margin on each side, every kept sample is covered by all of its frames.
  const spectrum = ag.stft(excerpt(x, begin - FRAME, frames * STEP + 2 * FRAME), FRAMING);
  const amplitude = tf.mul(tf.abs(spectrum), 4 / FRAME);
  const hz = ag.rfftfreq(FRAME, 1 / sampleRate);
  const inBand = tf.logicalAnd(tf.greaterEqual(hz, filter.lowHz), tf.lessEqual(hz, filter.highHz));
  const mask = tf.cast(
    tf.logicalAnd(inBand, tf.greater(amplitude, 10 ** (filter.gateDb / 20))),
    'float32',
  );
  const samples = tf.slice(ag.istft(ag.mul(spectrum, mask), FRAMING), FRAME, frames * STEP);

  const shown = tf.slice(tf.mul(amplitude, mask), [FRAME / STEP / 2, 0], [frames, FRAME / 2]);
  const byColumn = tf.reshape(samples, [columns, -1]);
  return {
    pcm: tf.cast(tf.round(tf.mul(tf.clipByValue(samples, -1, 1), 32767)), 'int32'),
    peaks: tf.max(tf.reshape(shown, [columns, framesEach, PLOT_ROWS, -1]), [1, 3]),
    envelope: tf.stack([tf.min(byColumn, 1), tf.max(byColumn, 1)], 1),
    power: tf.sum(tf.square(shown), 0),
  };
}

export function filterSound(filter: SoundFilter, progress: (fraction: number) => void) {
  const x = signal as tf.Tensor;
  const framesEach = Math.ceil(x.size / STEP / PLOT_COLUMNS);
  const columnSamples = framesEach * STEP;
  const columns = Math.ceil(x.size / columnSamples);
  const pieceColumns = Math.ceil(PIECE_FRAMES / framesEach);
  const pcm = new Int16Array(columns * columnSamples);

  const pieces: ReturnType<typeof filterPiece>[] = [];
  for (let column = 0; column < columns; column += pieceColumns) {
    const count = Math.min(pieceColumns, columns - column);
    const piece = tf.tidy(() => filterPiece(x, filter, column * columnSamples, count, framesEach));
    pcm.set(piece.pcm.dataSync(), column * columnSamples);
    piece.pcm.dispose();
    pieces.push(piece);
    progress((column + count) / columns);
  }

  const plots = tf.tidy(() => {
    const peaks = tf.transpose(tf.concat(pieces.map((piece) => piece.peaks)));
    const [strongest] = tf.argMax(tf.addN(pieces.map((piece) => piece.power))).dataSync();
    return {
      decibels: gridOf(tf.mul(tf.log(tf.maximum(peaks, 1e-5)), 20 / Math.LN10)),
      envelope: tf.concat(pieces.map((piece) => piece.envelope)).arraySync() as number[][],
      strongestHz: (strongest * sampleRate) / FRAME,
    };
  });
  tf.dispose(pieces);
  const seconds = x.size / sampleRate;
  return {
    ...plots,
    seconds,
    sampleRate,
    columnSeconds: columnSamples / sampleRate,
    wav: wavOf(pcm.subarray(0, x.size)),
  };
}

function wavOf(pcm: Int16Array): Blob {
  const file = new WaveFile();
  file.fromScratch(1, sampleRate, '16', pcm);
  return new Blob([file.toBuffer() as Uint8Array<ArrayBuffer>], { type: 'audio/wav' });
}
