import { requireWhole } from '../api/options.js';
import { checked } from '../arguments.js';

const LARGEST = 2 ** 40;

/**
 * The least length from `n` up at which the FFT is fast: a multiple of 32 with no prime factor above
 * 5. Below 256 such lengths are too far apart, and a smaller power of two takes the place of 32.
 */
export const nextFastLength = /* @__PURE__ */ checked('nextFastLength(n)', (n: number): number => {
  requireWhole('nextFastLength', 'n', n, 0);
  if (n > LARGEST) throw new Error(`nextFastLength: n must be at most 2^40, not ${n}.`);
  if (n === 0) return 0;
  const step = Math.min(32, Math.max(1, 2 ** Math.floor(Math.log2(n)) / 8));
  const least = Math.ceil(n / step);
  let best = Number.POSITIVE_INFINITY;
  for (let fives = 1; fives < 5 * least; fives *= 5) {
    for (let odd = fives; odd < 3 * Math.max(least, fives); odd *= 3) {
      let multiple = odd;
      while (multiple < least) multiple *= 2;
      best = Math.min(best, multiple);
    }
  }
  return best * step;
});
