// Gives each kind of file to the library that reads it whole. A library is fetched when it is needed.
import {
  ADTS,
  ALL_FORMATS,
  BlobSource,
  FLAC,
  Input,
  IsobmffInputFormat,
  MatroskaInputFormat,
  MP3,
  OGG,
  WAVE,
} from 'mediabunny';
import type { Progress } from './progress.js';
import { type Block, type Blocks, mixedRates, UnsupportedEncoding } from './sound_blocks.js';
import { trackBlocks, trackOf } from './sound_mediabunny.js';
import { wavBlocks } from './sound_wav.js';

const inputOf = (file: Blob) => new Input({ source: new BlobSource(file), formats: ALL_FORMATS });

/** In all channels together, without decoding. It is zero for a file that cannot be measured. */
export async function estimateSamples(file: Blob): Promise<number> {
  try {
    const [track] = await inputOf(file).getAudioTracks();
    const perSecond = (await track.getSampleRate()) * (await track.getNumberOfChannels());
    return (await track.computeDuration()) * perSecond;
  } catch {
    return 0;
  }
}

async function* blocksOf(file: Blob, progress: Progress): Blocks {
  const input = inputOf(file);
  if (!(await input.canRead()))
    throw new Error('it is not a WAV, MP3, FLAC, Ogg, AAC, MP4 or WebM file.');
  const format = await input.getFormat();
  if (format === WAVE) return yield* wavBlocks(file, progress);
  if (format === OGG) return yield* (await import('./sound_ogg.js')).oggBlocks(file, progress);
  if (format === ADTS)
    return yield* (await import('./sound_adts.js')).adtsBlocks(file, input, progress);
  if (format instanceof IsobmffInputFormat)
    return yield* (await import('./sound_mp4.js')).mp4Blocks(file, input, progress);
  if (format === MP3 || format === FLAC || format instanceof MatroskaInputFormat) {
    try {
      return yield* (await import('./sound_libav.js')).libavBlocks([{ file }], progress);
    } catch (error) {
      // The browser may have a decoder that this build of FFmpeg lacks, such as AAC's.
      if (!(error instanceof UnsupportedEncoding)) throw error;
    }
  }
  yield* trackBlocks(await trackOf(input), progress);
}

/** All of a file's sound, at one rate and with one count of channels, or an Error with the cause. */
export async function* decodeSound(file: Blob, progress: Progress): Blocks {
  let first: Block | undefined;
  for await (const block of blocksOf(file, progress)) {
    if (block.planes[0].length === 0) continue;
    first ??= block;
    if (block.sampleRate !== first.sampleRate) throw mixedRates(first.sampleRate, block.sampleRate);
    const [before, now] = [first.planes.length, block.planes.length];
    if (now !== before) throw new Error(`its count of channels changes from ${before} to ${now}.`);
    yield block;
  }
  if (!first) throw new Error('it holds no samples.');
}
