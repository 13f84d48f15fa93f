/** Reports the fraction done. It rejects if the work is no longer wanted, which ends the work. */
export type Progress = (fraction: number) => Promise<void>;

/** For a step that takes from `start` to `end` of the whole. */
export function partOf(progress: Progress, start: number, end: number): Progress {
  return (fraction) => progress(start + fraction * (end - start));
}

/** Divides long work, to bound its memory and so that it can be followed and stopped. */
export async function inPieces(
  length: number,
  pieceLength: number,
  progress: Progress,
  visit: (begin: number, count: number) => unknown,
): Promise<void> {
  for (let begin = 0; begin < length; begin += pieceLength) {
    const count = Math.min(pieceLength, length - begin);
    await visit(begin, count);
    await progress((begin + count) / length);
  }
}
