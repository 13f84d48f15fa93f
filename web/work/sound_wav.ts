import { BlobSource, Input, ReadableStreamSource, WAVE } from 'mediabunny';
import { WaveFile } from 'wavefile/index.js';
import type { Progress } from './progress.js';
import { type Blocks, damaged, incomplete } from './sound_blocks.js';
import { trackBlocks } from './sound_mediabunny.js';

/** Enough for wavefile to name the container. */
const SIGNATURE_BYTES = 12;

/** Mediabunny and FFmpeg read big-endian samples with their bytes swapped, so wavefile turns them. */
async function littleEndian(file: Blob): Promise<Blob> {
  const wav = new WaveFile();
  const parse = async (part: Blob) => wav.fromBuffer(new Uint8Array(await part.arrayBuffer()));
  // This fails for want of chunks, once the container is known.
  await parse(file.slice(0, SIGNATURE_BYTES)).catch(() => {});
  if (wav.container !== 'RIFX') return file;
  await parse(file).catch(() => Promise.reject(damaged()));
  const { chunkSize, samples } = wav.data as { chunkSize: number; samples: Uint8Array };
  if (samples.length < chunkSize) throw damaged();
  wav.toRIFF();
  return new Blob([wav.toBuffer() as Uint8Array<ArrayBuffer>]);
}

/** In a stream, whose size is unknown, mediabunny gives the header's own word. */
async function recordedSecondsOf(file: Blob): Promise<number> {
  const input = new Input({ source: new ReadableStreamSource(file.stream()), formats: [WAVE] });
  try {
    const [track] = await input.getAudioTracks();
    return (await track.getDurationFromMetadata()) ?? 0;
  } finally {
    input.dispose();
  }
}

/** A program that writes to a pipe cannot go back to the header, and may claim about 2 GiB. */
const isPlaceholder = (byteCount: number) => Math.abs(byteCount / 2 ** 31 - 1) < 1e-4;

export async function* wavBlocks(original: Blob, progress: Progress): Blocks {
  const wav = await littleEndian(original);
  // The RIFF size adds nothing to the chunks' own sizes, and is often wrong. Zero means unknown.
  const file = new Blob([wav.slice(0, 4), new Uint8Array(4), wav.slice(8)]);
  const input = new Input({ source: new BlobSource(file), formats: [WAVE] });
  const [track] = await input.getAudioTracks().catch(() => []);
  // FFmpeg decodes some other encodings, and names the rest.
  if (!track) return yield* (await import('./sound_libav.js')).libavBlocks([{ file }], progress);

  const [seconds, recorded] = [await track.computeDuration(), await recordedSecondsOf(file)];
  const { averageBitrate } = await track.computePacketStats(1);
  const lacking = Math.round((recorded - seconds) * (await track.getSampleRate()));
  if (lacking > 0 && !isPlaceholder((recorded * averageBitrate) / 8))
    throw incomplete(seconds, recorded);
  yield* trackBlocks(track, progress);
}
