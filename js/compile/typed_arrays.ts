// Typed arrays among the arguments count by value. A signature has only a hash of a long one, so a
// copy of its bytes confirms that it is the same.

/** Whole words, and the bytes after them. */
interface Contents {
  words: Int32Array;
  rest: Uint8Array;
}

/** What an array held at the time of a call. */
export interface Snapshot extends Contents {
  hash: string;
}

/** It shares the array's memory, unless that is not aligned. */
function contentsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Contents {
  const shared = new Uint8Array(buffer, byteOffset, byteLength);
  const bytes = byteOffset % 4 === 0 ? shared : shared.slice();
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, Math.floor(byteLength / 4));
  return { words, rest: bytes.subarray(words.byteLength) };
}

/** The rotation brings a float's sign and exponent down to where the next product spreads them. */
function mixed(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return (product << 13) | (product >>> 19);
}

function hashOf({ words, rest }: Contents): string {
  // Two hashes run side by side, which hides the latency of each.
  let even = 1;
  let odd = 2;
  const { length } = words;
  for (let i = 1; i < length; i += 2) {
    even = mixed(even, words[i - 1]);
    odd = mixed(odd, words[i]);
  }
  if (length % 2 === 1) even = mixed(even, words[length - 1]);
  return [even, rest.reduce(mixed, odd)].map((hash) => (hash >>> 0).toString(16)).join('-');
}

function haveSameWords(a: Int32Array, b: Int32Array): boolean {
  const { length } = a;
  let i = 0;
  // One branch serves four words.
  for (; i + 4 <= length; i += 4)
    if ((a[i] ^ b[i]) | (a[i + 1] ^ b[i + 1]) | (a[i + 2] ^ b[i + 2]) | (a[i + 3] ^ b[i + 3]))
      return false;
  for (; i < length; i++) if (a[i] !== b[i]) return false;
  return length === b.length;
}

const isSame = (a: Contents, b: Contents): boolean =>
  a === b || (`${a.rest}` === `${b.rest}` && haveSameWords(a.words, b.words));

/** If the array still holds what `earlier` does, that is the result, which saves a copy and a hash. */
export function snapshotOf(array: ArrayBufferView, earlier?: Snapshot): Snapshot {
  const contents = contentsOf(array);
  if (earlier && isSame(earlier, contents)) return earlier;
  return { words: contents.words.slice(), rest: contents.rest.slice(), hash: hashOf(contents) };
}

/** For the snapshots of two calls with one signature. */
export const areSame = (snapshots: Snapshot[], others: Snapshot[]): boolean =>
  snapshots.every((snapshot, at) => isSame(snapshot, others[at]));
