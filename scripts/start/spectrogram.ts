// Computes a spectrogram on this backend, prints its strongest frequencies, and draws it.
import { writeFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs-core';
import type { Recording } from '../../web/work/audio_file.js';
import { ensurePackage, importPackage } from '../lib/build.js';
import { EXAMPLE_NAME, exampleRecording, readSound } from '../lib/recording.js';
import { stop } from '../lib/shell.js';
import { spectrogramPng } from '../lib/spectrogram_png.js';
import { fromUser, readArguments } from './arguments.js';

const FRAME_LENGTH = 2048;
const FRAMING = { frameLength: FRAME_LENGTH, frameStep: FRAME_LENGTH / 4, center: true };
const MEL_BANDS = 128;
const PEAKS_SHOWN = 5;

/** Scales a spectrum so that a sine at full volume has amplitude 1. */
const TO_FULL_SCALE = 4 / FRAME_LENGTH;

async function load(file: string | undefined): Promise<Recording> {
  try {
    return file === undefined ? exampleRecording() : await readSound(fromUser(file));
  } catch (error) {
    stop(`Cannot read ${file}: ${(error as Error).message}`);
  }
}

/** The local maxima, strongest first. A parabola through three rows refines each one's place and level. */
function strongestPeaks(decibels: number[]): { row: number; shift: number; level: number }[] {
  return decibels
    .flatMap((level, row) => {
      const [below, above] = [decibels[row - 1], decibels[row + 1]];
      if (!(level > below && level >= above)) return [];
      const shift = (above - below) / (2 * (2 * level - below - above));
      return { row, shift, level: level + ((above - below) * shift) / 4 };
    })
    .sort((a, b) => b.level - a.level)
    .slice(0, PEAKS_SHOWN);
}

const { values: options, positionals } = readArguments({ mel: { type: 'boolean' } }, 2);
const [input, output = 'spectrogram.png'] = positionals;
const name = input === undefined ? EXAMPLE_NAME : fromUser(input);
const { channels, sampleRate } = await load(input);

await ensurePackage();
const ag = await importPackage();
if (!(await tf.setBackend('wasm'))) stop('The backend did not start.');

const signal = tf.mean(tf.stack(channels.map((samples) => tf.tensor(samples))), 0);
const bank = { sampleRate, bands: MEL_BANDS, norm: 'none' } as const;
const began = performance.now();
const magnitude = options.mel
  ? ag.sqrt(ag.melSpectrogram(signal, { ...FRAMING, ...bank }))
  : ag.abs(ag.stft(signal, FRAMING));
const amplitude = tf.mul(magnitude, TO_FULL_SCALE) as tf.Tensor2D;
const elapsed = performance.now() - began;

/** The frequency of each bin, or the centre of gravity of each band. */
function rowFrequencies(): number[] {
  const ofBins = ag.rfftfreq(FRAME_LENGTH, 1 / sampleRate);
  if (!options.mel) return ofBins.arraySync();
  const weights = ag.melFilterbank({ ...bank, fftLength: FRAME_LENGTH });
  return tf.div(ag.matMul(ofBins, weights), tf.sum(weights, 0)).arraySync() as number[];
}

const [frames, rows] = amplitude.shape;
const hz = rowFrequencies();
const decibels = ag.powerToDb(tf.mean(tf.square(amplitude), 0), { floor: 1e-14, topDb: Infinity });
const peaks = strongestPeaks(decibels.arraySync() as number[]);
const [title, rowName] = options.mel ? ['Mel spectrogram', 'bands'] : ['Spectrogram', 'bins'];
console.log(
  `${name}: ${signal.size} samples, ${(signal.size / sampleRate).toFixed(2)} s at ${sampleRate} Hz, ${channels.length} channel(s)`,
);
console.log(`${title} of ${frames} frames by ${rows} ${rowName} in ${elapsed.toFixed(1)} ms`);
console.log(peaks.length > 0 ? 'Strongest frequencies:' : 'No frequency stands out.');
for (const { row, shift, level } of peaks) {
  const peakHz = hz[row] + (shift * (hz[row + 1] - hz[row - 1])) / 2;
  const band = options.mel ? `  band ${row}` : '';
  console.log(`${peakHz.toFixed(1).padStart(10)} Hz ${level.toFixed(1).padStart(7)} dB${band}`);
}
writeFileSync(fromUser(output), spectrogramPng(amplitude));
const scale = options.mel ? ', on the mel scale' : '';
console.log(`Wrote ${output}: time runs right, and frequency up to ${sampleRate / 2} Hz${scale}`);
