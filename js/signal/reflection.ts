import type { Tensor } from '@tensorflow/tfjs-core';
import { arange } from '../api/create.js';
import { abs, mod, sub } from '../api/math.js';

/**
 * For the positions from `begin` to `end` of a signal padded by reflection, the index of the sample
 * there. The indices form a triangle wave, since a margin may be longer than the signal.
 */
export function reflectedSamples(length: number, begin: number, end: number): Tensor {
  const last = length - 1;
  const phase = mod(arange(begin + last, end + last, 1, 'int32'), Math.max(2 * last, 1));
  return abs(sub(phase, last));
}
