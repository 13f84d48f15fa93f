// Part of each chunk that Node, Deno or Bun reads from disk, where only the time matters.
import { gunzipSync } from 'node:zlib';
import type { Inflate } from './builds.js';

// The chunk size exceeds a whole binary, so zlib need not join pieces.
export const inflate: Inflate = (packed) => gunzipSync(packed, { chunkSize: 2 ** 20 });
