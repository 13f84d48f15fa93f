import { type Recording, readRecording, wavOf } from './audio_file.js';
import { type Progress, partOf } from './progress.js';
import { envelopeOf, spectrogramOf, strongestHzOf } from './sound_analysis.js';
import { decodeSound, estimateSamples } from './sound_decoding.js';
import { filtered, type SoundFilter } from './sound_filter.js';
import type { FrequencyScale } from './spectrogram.js';

/** 46 minutes of stereo at 48 kHz. The sound, its filtered copy and their file take 1 GiB each. */
const MOST_SAMPLES = 2 ** 28;

let recording: Recording;

/** Keeps a recording, and gives its rate. */
export async function openSound(file: File, progress: Progress): Promise<number> {
  const read = await readRecording(file, progress, MOST_SAMPLES);
  if (!read.channels.every(areFinite))
    throw new Error('it holds samples that are NaN or infinite.');
  recording = read;
  return read.sampleRate;
}

/**
 * The file as a WAV file, since a browser's player may leave out part of a sound and say nothing.
 * One that is too long to hold is only checked.
 */
export async function playableSound(file: File, progress: Progress): Promise<Blob> {
  if ((await estimateSamples(file)) > MOST_SAMPLES) {
    for await (const _ of decodeSound(file, progress));
    return file;
  }
  const read = await readRecording(file, partOf(progress, 0, 0.7), MOST_SAMPLES);
  return wavOf(read, partOf(progress, 0.7, 1));
}

function areFinite(samples: Float32Array): boolean {
  for (let i = 0; i < samples.length; i++) if (!Number.isFinite(samples[i])) return false;
  return true;
}

export async function filterSound(filter: SoundFilter, scale: FrequencyScale, progress: Progress) {
  // Each step's share of the bar is about its share of the time.
  const result = await filtered(recording, filter, partOf(progress, 0, 0.3));
  return {
    length: result.channels[0].length,
    channelCount: result.channels.length,
    sampleRate: result.sampleRate,
    envelope: await envelopeOf(result, partOf(progress, 0.3, 0.35)),
    levels: await spectrogramOf(result, scale, partOf(progress, 0.35, 0.55)),
    strongestHz: await strongestHzOf(result, partOf(progress, 0.55, 0.65)),
    wav: await wavOf(result, partOf(progress, 0.65, 0.95)),
  };
}

/** Six seconds of plucked notes, a wavering whistle and hiss. */
export async function exampleSound(): Promise<File> {
  const sampleRate = 16000;
  const notes = [262, 330, 392, 523, 440, 349, 392, 262];
  const samples = Float32Array.from({ length: 6 * sampleRate }, (_, i) => {
    const time = i / sampleRate;
    const age = time % 0.75;
    let sample = 0.02 * (Math.random() - 0.5);
    for (let overtone = 1; overtone <= 8; overtone++) {
      const loudness = (0.3 / overtone) * Math.min(age * 100, 1) * Math.exp(-age * (3 + overtone));
      sample += loudness * Math.sin(2 * Math.PI * overtone * notes[Math.floor(time / 0.75)] * age);
    }
    const whistle = Math.sin(
      2 * Math.PI * (4200 * time + 220 * time ** 2) + 260 * Math.sin(7 * time),
    );
    return sample + 0.04 * whistle;
  });
  const wav = await wavOf({ channels: [samples], sampleRate }, async () => {});
  return new File([wav], 'Plucked notes and a whistle', { type: wav.type });
}
