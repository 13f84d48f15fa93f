// Part of each chunk that a page downloads.
import { XzReadableStream } from 'xz-decompress';
import type { Inflate } from './builds.js';

// A Response could collect the pieces, but it reports every error as "Failed to fetch".
export const inflate: Inflate = async (packed) => {
  const source = new ReadableStream<Uint8Array>({
    start(controller) {
      controller.enqueue(packed);
      controller.close();
    },
  });
  const reader = new XzReadableStream(source).getReader();
  const pieces: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read())
    pieces.push(next.value);

  const binary = new Uint8Array(pieces.reduce((total, piece) => total + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    binary.set(piece, offset);
    offset += piece.length;
  }
  return binary;
};
