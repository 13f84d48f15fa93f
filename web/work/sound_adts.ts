// Bare AAC is a row of ADTS frames, each with its own rate.
import CodecParser, { type CodecFrame } from 'codec-parser';
import type { Input } from 'mediabunny';
import { inPieces, type Progress, partOf } from './progress.js';
import { type Blocks, mixedRates } from './sound_blocks.js';
import { trackBlocks, trackOf } from './sound_mediabunny.js';

const PIECE_BYTES = 2 ** 18;

/** Mediabunny takes a change of rate for the end of the file. */
async function checkRate(file: Blob, progress: Progress): Promise<void> {
  const parser = new CodecParser<CodecFrame>('audio/aac');
  let firstRate: number | undefined;
  await inPieces(file.size, PIECE_BYTES, progress, async (begin, count) => {
    const piece = new Uint8Array(await file.slice(begin, begin + count).arrayBuffer());
    const frames = parser.parseChunk(piece);
    for (let frame = frames.next(); !frame.done; frame = frames.next()) {
      const { sampleRate } = frame.value.header;
      firstRate ??= sampleRate;
      if (sampleRate !== firstRate) throw mixedRates(firstRate, sampleRate);
    }
  });
}

export async function* adtsBlocks(file: Blob, input: Input, progress: Progress): Blocks {
  const track = await trackOf(input);
  await checkRate(file, partOf(progress, 0, 0.1));
  yield* trackBlocks(track, partOf(progress, 0.1, 1));
}
