import { readFileSync } from 'node:fs';
import { type Recording, readRecording } from '../../web/work/audio_file.js';

export function readSound(file: string): Promise<Recording> {
  return readRecording(new Blob([readFileSync(file)]));
}

export const EXAMPLE_NAME = 'An A major chord and a rising sweep';

export function exampleRecording(): Recording {
  const sampleRate = 16000;
  const samples = Float32Array.from({ length: 20 * sampleRate }, (_, i) => {
    const time = i / sampleRate;
    const tone = (hz: number) => Math.sin(2 * Math.PI * hz * time);
    return 0.3 * tone(440) + 0.2 * tone(554.4) + 0.1 * tone(659.3) + 0.1 * tone(1000 + 160 * time);
  });
  return { channels: [samples], sampleRate };
}
