// What the Sound view draws and says about a recording.
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import type { Recording } from './audio_file.js';
import { type Grid, gridOf } from './grid.js';
import { inPieces, type Progress } from './progress.js';
import { type FrequencyScale, framingOf, levelsOf, samplesOf } from './spectrogram.js';

const COLUMNS = 640;
const PIECE_SAMPLES = 2 ** 19;

/** The lowest and highest sample of any channel, for each column of a plot. */
export async function envelopeOf(recording: Recording, progress: Progress) {
  const { length } = recording.channels[0];
  const step = Math.ceil(length / (2 * COLUMNS));
  const columns: { seconds: number; low: number; high: number }[] = [];
  const piece = step * Math.ceil(PIECE_SAMPLES / step);
  await inPieces(length, piece, progress, (begin, count) => {
    for (let start = begin; start < begin + count; start += step) {
      const [low, high] = tf.tidy(() => {
        const samples = samplesOf(recording, start, Math.min(step, length - start));
        return [tf.min(samples).dataSync()[0], tf.max(samples).dataSync()[0]];
      });
      columns.push({ seconds: start / recording.sampleRate, low, high });
    }
  });
  return columns;
}

/** Each column has the highest levels of the frames that it covers. */
export async function spectrogramOf(
  recording: Recording,
  scale: FrequencyScale,
  progress: Progress,
): Promise<Grid & { seconds: number }> {
  const { channels, sampleRate } = recording;
  const { length } = channels[0];
  const framing = framingOf(sampleRate, length);
  const framesEach = Math.ceil(length / framing.frameStep / COLUMNS);
  const step = framesEach * framing.frameStep;
  const overlap = framing.frameLength - framing.frameStep;

  const columns: number[][] = [];
  await inPieces(length, step * Math.ceil(PIECE_SAMPLES / step), progress, (begin, count) =>
    tf.tidy(() => {
      const width = Math.ceil(count / step);
      const samples = samplesOf(recording, begin - overlap / 2, width * step + overlap);
      const levels = levelsOf(samples, sampleRate, framing, scale);
      const peaks = tf.max(tf.reshape(levels, [width, framesEach, -1]), 1);
      columns.push(...(peaks.arraySync() as number[][]));
    }),
  );
  const grid = tf.tidy(() => gridOf(tf.transpose(tf.tensor(columns))));
  return { ...grid, seconds: (columns.length * step) / sampleRate };
}

/** The highest bin of the spectrum of all channels, in bins of 1 Hz. Silence has none. */
export async function strongestHzOf(recording: Recording, progress: Progress) {
  const { channels, sampleRate } = recording;
  const [frameLength, frameStep] = [sampleRate, Math.ceil(sampleRate / 2)];
  const power = new Float64Array(Math.floor(frameLength / 2) + 1);
  const piece = frameStep * Math.ceil(PIECE_SAMPLES / frameStep);
  // Frames start before the sound and end after it, so that its ends count in full.
  await inPieces(channels[0].length + frameStep, piece, progress, (begin, count) =>
    tf.tidy(() => {
      const frames = Math.ceil(count / frameStep);
      const samples = samplesOf(
        recording,
        begin - frameStep,
        (frames - 1) * frameStep + frameLength,
      );
      const [, density] = ag.welch(samples, { frameLength, frameStep });
      for (const [hz, mean] of tf.sum(density, 0).dataSync().entries()) power[hz] += frames * mean;
    }),
  );
  const strongest = power.reduce((best, value, hz) => (value > power[best] ? hz : best), 0);
  return power[strongest] > 0 ? strongest : undefined;
}
