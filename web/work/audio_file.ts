// Sound files, to and from samples at the file's own rate.
import {
  AudioSample,
  AudioSampleSink,
  AudioSampleSource,
  BlobSource,
  BufferTarget,
  Input,
  type InputAudioTrack,
  type InputFormat,
  Output,
  WavOutputFormat,
} from 'mediabunny';
import { inPieces, type Progress } from './progress.js';

export interface Recording {
  /** Full scale is 1. */
  channels: Float32Array[];
  sampleRate: number;
}

interface ReadOptions {
  formats: InputFormat[];
  /** Completes "it is not". */
  kind: string;
  /** In all channels together. */
  mostSamples?: number;
  progress?: Progress;
}

/** The usual compressed encodings of a WAV file, by their format tag. */
const ENCODINGS: Record<string, string> = {
  2: 'MS ADPCM',
  17: 'IMA ADPCM',
  49: 'GSM',
  80: 'MPEG audio',
  85: 'MP3',
};

const PIECE_SAMPLES = 2 ** 18;

const refusal = (encoding: string) =>
  new Error(`its encoding, ${encoding}, cannot be decoded. Save it as plain PCM or float.`);

async function trackOf(file: Blob, { formats, kind }: ReadOptions): Promise<InputAudioTrack> {
  // The library would read these samples with their bytes swapped.
  if ((await file.slice(0, 4).text()) === 'RIFX') throw refusal('big-endian RIFX');
  const input = new Input({ source: new BlobSource(file), formats });
  if (!(await input.canRead())) throw new Error(`it is not ${kind}.`);
  const [track] = await input.getAudioTracks().catch((error: Error) => {
    const tag = error.message.match(/format tag (\d+)/)?.[1];
    throw tag ? refusal(ENCODINGS[tag] ?? `number ${tag}`) : error;
  });
  if (!track) throw new Error('it holds no sound.');
  if (!(await track.canDecode())) throw refusal((await track.getCodec()) ?? 'an unknown one');
  return track;
}

/** What comes before time zero only primes the decoder. */
function planesOf(block: AudioSample): Float32Array[] {
  const priming = Math.max(Math.round(-block.timestamp * block.sampleRate), 0);
  return Array.from({ length: block.numberOfChannels }, (_, planeIndex) => {
    const plane = new Float32Array(block.numberOfFrames);
    block.copyTo(plane, { planeIndex, format: 'f32-planar' });
    return plane.subarray(priming);
  });
}

export async function readRecording(file: Blob, options: ReadOptions): Promise<Recording> {
  const { mostSamples = Number.POSITIVE_INFINITY, progress } = options;
  const track = await trackOf(file, options);
  let sampleRate = await track.getSampleRate();
  const expected = (await track.computeDuration()) * sampleRate;
  if (expected * (await track.getNumberOfChannels()) > mostSamples)
    throw new Error(
      `it is too long: the limit is ${mostSamples} samples in all channels together.`,
    );

  // The decoder has the last word on the rate, the channels and the length.
  const blocks: { planes: Float32Array[]; start: number }[] = [];
  let [length, reported] = [0, 0];
  for await (const block of new AudioSampleSink(track).samples()) {
    const planes = planesOf(block);
    blocks.push({ planes, start: length });
    length += planes[0].length;
    sampleRate = block.sampleRate;
    block.close();
    if (length < reported + PIECE_SAMPLES) continue;
    reported = length;
    await progress?.(length / expected);
  }
  if (length === 0) throw new Error('it holds no samples.');

  const channels = blocks[0].planes.map(() => new Float32Array(length));
  for (const { planes, start } of blocks) {
    if (planes.length !== channels.length) throw new Error('its count of channels changes.');
    for (const [c, plane] of planes.entries()) channels[c].set(plane, start);
  }
  return { channels, sampleRate };
}

/** Samples from `begin` on, one channel after another, with silence outside the recording. */
export function excerptOf({ channels }: Recording, begin: number, count: number): Float32Array {
  const excerpt = new Float32Array(channels.length * count);
  const first = Math.max(begin, 0);
  for (const [c, channel] of channels.entries())
    excerpt.set(channel.subarray(first, begin + count), c * count + first - begin);
  return excerpt;
}

/** In 32-bit floats, which neither round the samples nor clip a filter's overshoot. */
export async function wavOf(recording: Recording, progress: Progress): Promise<Blob> {
  const { channels, sampleRate } = recording;
  const output = new Output({ format: new WavOutputFormat(), target: new BufferTarget() });
  const source = new AudioSampleSource({ codec: 'pcm-f32' });
  output.addAudioTrack(source);
  await output.start();
  await inPieces(channels[0].length, PIECE_SAMPLES, progress, async (begin, count) => {
    const block = new AudioSample({
      data: excerptOf(recording, begin, count),
      format: 'f32-planar',
      numberOfChannels: channels.length,
      sampleRate,
      timestamp: begin / sampleRate,
    });
    await source.add(block);
    block.close();
  });
  await output.finalize();
  return new Blob([output.target.buffer as ArrayBuffer], { type: 'audio/wav' });
}
