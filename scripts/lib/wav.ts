import { readFileSync } from 'node:fs';
import wavefile from 'wavefile';

export interface Recording {
  name: string;
  /** Between -1 and 1. */
  channels: Float32Array[];
  sampleRate: number;
}

interface Format {
  audioFormat: number;
  subformat: number[];
  numChannels: number;
  sampleRate: number;
  blockAlign: number;
  bitsPerSample: number;
}

const Encoding = { pcm: 1, float: 3, aLaw: 6, muLaw: 7, extensible: 0xfffe };

/** The file again, with the plain header of the same samples, which is the kind the library reads right. */
function withPlainHeader(wav: wavefile.WaveFile): wavefile.WaveFile {
  const format = wav.fmt as Format;
  const data = wav.data as { samples: Uint8Array };
  if (format.audioFormat === Encoding.extensible) format.audioFormat = format.subformat[0] & 0xffff;
  // A recorder that was cut off leaves part of a frame.
  data.samples = data.samples.subarray(
    0,
    data.samples.length - (data.samples.length % format.blockAlign),
  );
  return new wavefile.WaveFile(wav.toBuffer());
}

export function readWav(file: string): Recording {
  const bytes = readFileSync(file);
  if (bytes.toString('latin1', 8, 12) !== 'WAVE') throw new Error('it is not a WAV file.');
  const wav = withPlainHeader(new wavefile.WaveFile(bytes));
  const { audioFormat, numChannels, sampleRate } = wav.fmt as Format;
  if (audioFormat === Encoding.aLaw) wav.fromALaw();
  else if (audioFormat === Encoding.muLaw) wav.fromMuLaw();
  else if (audioFormat !== Encoding.pcm && audioFormat !== Encoding.float) {
    throw new Error(`its encoding, number ${audioFormat}, is compressed. Save it as PCM or float.`);
  }

  const bits = 8 * Math.ceil((wav.fmt as Format).bitsPerSample / 8);
  const fullScale = audioFormat === Encoding.float ? 1 : 2 ** (bits - 1);
  const silence = bits === 8 ? 128 : 0;
  const samples = wav.getSamples(true, Float64Array);
  const length = Math.floor(samples.length / numChannels);
  if (!(length > 0 && sampleRate > 0)) throw new Error('it holds no samples.');
  const channels = Array.from({ length: numChannels }, (_, channel) =>
    Float32Array.from(
      { length },
      (_, i) => (samples[i * numChannels + channel] - silence) / fullScale,
    ),
  );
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
