// Sound files, to and from samples at the file's own rate.
import { AudioSample, AudioSampleSource, BufferTarget, Output, WavOutputFormat } from 'mediabunny';
import { inPieces, type Progress } from './progress.js';
import type { Block } from './sound_blocks.js';
import { decodeSound, estimateSamples } from './sound_decoding.js';

export interface Recording {
  /** Full scale is 1. */
  channels: Float32Array[];
  sampleRate: number;
}

const PIECE_SAMPLES = 2 ** 18;

/** `mostSamples` is for all channels together. */
export async function readRecording(
  file: Blob,
  progress: Progress = async () => {},
  mostSamples = Number.POSITIVE_INFINITY,
): Promise<Recording> {
  const checkSize = (samples: number) => {
    if (samples > mostSamples)
      throw new Error(
        `it is too long: the limit is ${mostSamples} samples in all channels together.`,
      );
  };
  checkSize(await estimateSamples(file));

  const blocks: (Block & { start: number })[] = [];
  let length = 0;
  for await (const block of decodeSound(file, progress)) {
    blocks.push({ ...block, start: length });
    length += block.planes[0].length;
    checkSize(length * block.planes.length);
  }
  const channels = blocks[0].planes.map(() => new Float32Array(length));
  for (const { planes, start } of blocks)
    for (const [c, plane] of planes.entries()) channels[c].set(plane, start);
  return { channels, sampleRate: blocks[0].sampleRate };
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
