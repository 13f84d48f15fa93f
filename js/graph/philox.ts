// Philox4x32-10, which TensorFlow draws from: Salmon, Moraes, Dror and Shaw, "Parallel random numbers:
// as easy as 1, 2, 3" (2011). Each value of a counter is scrambled into a block of four words.

const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57];
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85];
const ROUNDS = 10;

/**
 * The high word of a product of two unsigned words. The double `a * b` is off by far less than
 * 2^31, so rounding gives the exact word.
 */
function highWord(a: number, b: number): number {
  return Math.round((a * b - (Math.imul(a, b) >>> 0)) / 2 ** 32);
}

const wordsOf = (x: bigint) => [x, x >> 32n].map((part) => Number(BigInt.asUintN(32, part)));

/** Gives unsigned words, one at each call. */
export type Words = () => number;

/** The words from block number `start` on. `stream` is the upper half of the counter. */
export function philox(key: bigint, stream: bigint): (start: number) => Words {
  const [keyLow, keyHigh] = wordsOf(key);
  const [streamLow, streamHigh] = wordsOf(stream);
  const block = new Uint32Array(4);

  function scramble(counter: number): void {
    let [a, b, c, d] = [counter >>> 0, (counter / 2 ** 32) >>> 0, streamLow, streamHigh];
    for (let round = 0; round < ROUNDS; round++) {
      const nextA = highWord(MULTIPLIERS[1], c) ^ b ^ (keyLow + round * KEY_STEPS[0]);
      const nextC = highWord(MULTIPLIERS[0], a) ^ d ^ (keyHigh + round * KEY_STEPS[1]);
      b = Math.imul(MULTIPLIERS[1], c);
      d = Math.imul(MULTIPLIERS[0], a);
      a = nextA >>> 0;
      c = nextC >>> 0;
    }
    block[0] = a;
    block[1] = b;
    block[2] = c;
    block[3] = d;
  }

  return (start) => {
    let drawn = 0;
    return () => {
      if (drawn % 4 === 0) scramble(start + drawn / 4);
      return block[drawn++ % 4];
    };
  };
}
