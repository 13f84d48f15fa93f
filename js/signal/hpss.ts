// Separation by median filters, after Fitzgerald, with the margins of Driedger, Müller and Disch.
import { type Rank, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { equal, greater, less, where } from '../api/logic.js';
import { abs, add, div, mul, pow } from '../api/math.js';
import { type Operand, withTensors } from '../api/operands.js';
import { medianFilter } from '../api/order.js';
import { cast } from '../api/tensors.js';
import { checked, describe } from '../arguments.js';
import { isComplex, precisionOf } from '../dtypes.js';
import { sliceAxis } from '../kernels/movement.js';
import { unlessAny } from './checks.js';
import { inStretches } from './stretches.js';

/** One value for both parts, or one for each. */
type ForEachPart = number | readonly [harmonic: number, percussive: number];

export interface HpssOptions {
  /** The odd length of the medians, across frames and across bins: 31 by default. */
  size?: ForEachPart;
  /** The exponent of the masks: 2 by default. With `Infinity`, a bin goes to one part or neither. */
  power?: number;
  /** By what factor a part must exceed the other to get half of a bin: 1 by default. */
  margin?: ForEachPart;
}

function pairOf(
  name: string,
  given: ForEachPart,
  rule: string,
  obeys: (value: number) => boolean,
): readonly number[] {
  const pair = (Array.isArray(given) ? given : [given, given]) as number[];
  if (pair.length === 2 && pair.every((value) => typeof value === 'number' && obeys(value)))
    return pair;
  const shown = Array.isArray(given) ? `[${given}]` : describe(given);
  throw new Error(`hpss: ${name} must be ${rule}, or a pair of those, not ${shown}.`);
}

/**
 * `own ** power / (own ** power + rival ** power)`. Only the ratio of the lesser to the greater is
 * raised, so that nothing overflows or vanishes. Two zeros give a half if `splitsZeros`, or else 0.
 */
function softMask(own: Tensor, rival: Tensor, power: number, splitsZeros: boolean): Tensor {
  const loses = less(own, rival);
  const [lesser, larger] = [where(loses, own, rival), where(loses, rival, own)];
  const isSilent = equal(larger, 0);
  const ratio = div(lesser, where(isSilent, 1, larger));
  // A root's slope at 0 is infinite, and would make the whole gradient NaN. This drops it.
  const weight = pow(power < 1 ? where(equal(ratio, 0), 0, ratio) : ratio, power);
  return where(isSilent, splitsZeros ? 0.5 : 0, div(where(loses, weight, 1), add(weight, 1)));
}

function magnitudesOf(spectrum: Tensor): Tensor {
  if (isComplex(spectrum.dtype)) return abs(spectrum);
  const floats = cast(spectrum, precisionOf(spectrum.dtype));
  return unlessAny('hpss', less(floats, 0), 'magnitudes must be non-negative', floats);
}

/** Splits a complex or magnitude spectrogram `[..., frames, bins]` into steady tones and strokes. */
export const hpss = /* @__PURE__ */ checked(
  'hpss(spectrum, {size, power, margin})',
  <R extends Rank = Rank>(
    spectrum: Operand<R>,
    { size = 31, power = 2, margin = 1 }: HpssOptions = {},
  ) => {
    const [acrossFrames, acrossBins] = pairOf('size', size, 'odd and positive', (n) => n % 2 === 1);
    const margins = pairOf('margin', margin, 'at least 1', (factor) => factor >= 1);
    if (typeof power !== 'number' || !(power > 0))
      throw new Error(`hpss: power must be positive, not ${describe(power)}.`);
    const splitsZeros = margins.every((factor) => factor === 1);
    const maskOf = (own: Tensor, other: Tensor, factor: number) =>
      power === Number.POSITIVE_INFINITY
        ? greater(own, mul(other, factor))
        : softMask(factor === 1 ? own : div(own, factor), other, power, splitsZeros);

    return withTensors('hpss', [spectrum], ([x]) => {
      if (x.rank < 2 || x.dtype === 'string')
        throw new Error(
          `hpss: needs numbers of shape [..., frames, bins], not ${x.dtype} of shape [${x.shape}].`,
        );
      const [frames, bins] = x.shape.slice(-2);
      const reach = (acrossFrames - 1) / 2;
      // Stretches are long beside the frames that they share with their neighbours.
      const layout = {
        timeAxis: x.rank - 2,
        frames,
        valuesPerFrame: bins,
        leastFrames: 16 * reach,
      };
      return inStretches(x, layout, ({ first, count, read }) => {
        const magnitudes = magnitudesOf(read(first - reach, first + count + reach));
        const inner = (y: Tensor) => sliceAxis(y, 1, Math.min(first, reach), count);
        const medians = [
          // A lone frame, as in a stream, is its own mirror image and so its own median.
          frames === 1
            ? magnitudes
            : inner(medianFilter(magnitudes, { size: acrossFrames, axis: 1 })),
          medianFilter(inner(magnitudes), { size: acrossBins }),
        ];
        const values = isComplex(x.dtype) ? read(first, first + count) : inner(magnitudes);
        return margins.map((factor, part) =>
          tidy(() => mul(values, maskOf(medians[part], medians[1 - part], factor))),
        );
      });
    }) as [harmonic: Tensor<R>, percussive: Tensor<R>];
  },
);
