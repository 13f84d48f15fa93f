import { readFileSync } from 'node:fs';
import { AudioSampleSink, BufferSource, Input, WAVE } from 'mediabunny';

export interface Recording {
  name: string;
  /** Between -1 and 1. */
  channels: Float32Array[];
  sampleRate: number;
}

/** The usual compressed encodings, by their format tag. */
const ENCODINGS: Record<string, string> = {
  2: 'MS ADPCM',
  17: 'IMA ADPCM',
  49: 'GSM',
  80: 'MPEG audio',
  85: 'MP3',
};

const refusal = (encoding: string) =>
  new Error(`its encoding, ${encoding}, cannot be decoded. Save it as plain PCM or float.`);

export async function readWav(file: string): Promise<Recording> {
  const bytes = readFileSync(file);
  // The library would read these samples with their bytes swapped.
  if (bytes.toString('latin1', 0, 4) === 'RIFX') throw refusal('big-endian RIFX');
  const input = new Input({ source: new BufferSource(bytes), formats: [WAVE] });
  if (!(await input.canRead())) throw new Error('it is not a WAV file.');
  const [track] = await input.getAudioTracks().catch((error: Error) => {
    const tag = error.message.match(/format tag (\d+)/)?.[1];
    throw tag ? refusal(ENCODINGS[tag] ?? `number ${tag}`) : error;
  });

  const sampleRate = await track.getSampleRate();
  const length = Math.round((await track.computeDuration()) * sampleRate);
  if (length === 0) throw new Error('it holds no samples.');
  const count = await track.getNumberOfChannels();
  const channels = Array.from({ length: count }, () => new Float32Array(length));
  let done = 0;
  for await (const block of new AudioSampleSink(track).samples()) {
    for (const [planeIndex, channel] of channels.entries())
      block.copyTo(channel.subarray(done), { planeIndex, format: 'f32-planar' });
    done += block.numberOfFrames;
    block.close();
  }
  return { name: file, channels, sampleRate };
}

export function exampleRecording(): Recording {
  const sampleRate = 16000;
  const samples = Float32Array.from({ length: 20 * sampleRate }, (_, i) => {
    const time = i / sampleRate;
    const tone = (hz: number) => Math.sin(2 * Math.PI * hz * time);
    return 0.3 * tone(440) + 0.2 * tone(554.4) + 0.1 * tone(659.3) + 0.1 * tone(1000 + 160 * time);
  });
  return { name: 'An A major chord and a rising sweep', channels: [samples], sampleRate };
}
