// usage: npm start [-- recording.wav [picture.png]]
// Computes a spectrogram on this backend, prints its strongest frequencies, and draws it.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import * as tf from '@tensorflow/tfjs-core';
import { ensurePackage, importPackage } from './lib/build.js';
import { stop } from './lib/shell.js';
import { spectrogramPng } from './lib/spectrogram_png.js';
import { exampleRecording, type Recording, readWav } from './lib/wav.js';

const FRAME_LENGTH = 2048;
const PEAKS_SHOWN = 5;

/** npm runs scripts in the project's folder, but paths are the user's. */
const fromUser = (file: string) => path.resolve(process.env.INIT_CWD ?? '.', file);

function load(file: string | undefined): Recording {
  try {
    return file === undefined ? exampleRecording() : readWav(fromUser(file));
  } catch (error) {
    stop(`Cannot read ${file}: ${(error as Error).message}`);
  }
}

/** Local maxima, strongest first, placed between bins by a parabola through their neighbours. */
function strongestPeaks(decibels: number[]): { bin: number; level: number }[] {
  return decibels
    .flatMap((level, bin) => {
      const [below, above] = [decibels[bin - 1], decibels[bin + 1]];
      if (!(level > below && level >= above)) return [];
      const shift = (above - below) / (2 * (2 * level - below - above));
      return { bin: bin + shift, level: level + ((above - below) * shift) / 4 };
    })
    .sort((a, b) => b.level - a.level)
    .slice(0, PEAKS_SHOWN);
}

const [input, output = 'spectrogram.png'] = process.argv.slice(2);
const { name, channels, sampleRate } = load(input);

await ensurePackage();
const ag = await importPackage();
if (!(await tf.setBackend('wasm'))) stop('The backend did not start.');

const signal = tf.mean(tf.stack(channels.map((samples) => tf.tensor(samples))), 0);
const began = performance.now();
const spectrum = ag.stft(signal, {
  frameLength: FRAME_LENGTH,
  frameStep: FRAME_LENGTH / 4,
  center: true,
});
// Scaled so that a sine at full volume has amplitude 1.
const amplitude = tf.mul(tf.abs(spectrum), 4 / FRAME_LENGTH) as tf.Tensor2D;
const elapsed = performance.now() - began;

const [frames, bins] = amplitude.shape;
const power = tf.maximum(tf.mean(tf.square(amplitude), 0), 1e-14);
const peaks = strongestPeaks(tf.mul(tf.log(power), 10 / Math.LN10).arraySync() as number[]);
console.log(
  `${name}: ${(signal.size / sampleRate).toFixed(2)} s at ${sampleRate} Hz, ${channels.length} channel(s)`,
);
console.log(`Spectrogram of ${frames} frames by ${bins} bins in ${elapsed.toFixed(1)} ms`);
console.log(peaks.length > 0 ? 'Strongest frequencies:' : 'No frequency stands out.');
for (const { bin, level } of peaks) {
  console.log(
    `${((bin * sampleRate) / FRAME_LENGTH).toFixed(1).padStart(10)} Hz ${level.toFixed(1).padStart(7)} dB`,
  );
}
writeFileSync(fromUser(output), spectrogramPng(amplitude));
console.log(`Wrote ${output}: time runs right, and frequency up to ${sampleRate / 2} Hz`);
