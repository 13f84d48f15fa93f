import type { Input, InputAudioTrack } from 'mediabunny';
import { createFile, type Movie, MP4BoxBuffer } from 'mp4box';
import type { Progress } from './progress.js';
import type { Blocks } from './sound_blocks.js';
import { trackBlocks, trackOf } from './sound_mediabunny.js';

const PIECE_BYTES = 2 ** 20;

async function movieOf(file: Blob): Promise<Movie | undefined> {
  let movie: Movie | undefined;
  const parser = createFile();
  parser.onReady = (parsed) => {
    movie = parsed;
  };
  for (let start = 0; !movie && start < file.size; ) {
    const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
    const wanted = parser.appendBuffer(MP4BoxBuffer.fromArrayBuffer(piece, start));
    start = Math.max(wanted ?? 0, start + PIECE_BYTES);
  }
  return movie;
}

/** Mediabunny follows the edit list at the start of a track, but not at its end. */
async function endOf(file: Blob, track: InputAudioTrack): Promise<number | undefined> {
  const movie = await movieOf(file).catch(() => undefined);
  const edits = movie?.tracks.find(({ id }) => id === track.id)?.edits ?? [];
  const ticks = edits.reduce((sum, edit) => sum + edit.segment_duration, 0);
  // In a fragmented file, the header is written before the length is known.
  if (!movie || movie.isFragmented || ticks === 0) return undefined;
  const lastSampleEnd = await track.computeDuration();
  // The list may count in coarser ticks than the samples do.
  const agree = Math.abs(lastSampleEnd * movie.timescale - ticks) < 1;
  return agree ? lastSampleEnd : ticks / movie.timescale;
}

export async function* mp4Blocks(file: Blob, input: Input, progress: Progress): Blocks {
  const track = await trackOf(input);
  yield* trackBlocks(track, progress, await endOf(file, track));
}
