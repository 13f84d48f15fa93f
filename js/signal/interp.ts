import { type Rank, reshape, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { inDouble } from '../api/elementwise.js';
import { equal, isNaN as isNan, lessEqual, where } from '../api/logic.js';
import { add, div, imag, maximum, minimum, mul, real, sub } from '../api/math.js';
import { type Operand, ownDTypeOf, withTensors } from '../api/operands.js';
import { cast, complex } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { isComplex, isDouble } from '../dtypes.js';
import { gather, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { unlessAny } from './checks.js';
import { inStretches } from './stretches.js';

function checkOperands(x: Tensor, xp: Tensor, fp: Tensor): void {
  for (const [name, { dtype }] of Object.entries({ x, xp, fp })) {
    if (dtype === 'string' || (isComplex(dtype) && name !== 'fp'))
      throw new Error(`interp: ${name} cannot have dtype ${dtype}.`);
  }
  if (xp.rank !== 1 || fp.rank !== 1 || xp.size !== fp.size)
    throw new Error(
      `interp: xp and fp must be vectors of the same length, not of shapes [${xp.shape}] and [${fp.shape}].`,
    );
  if (xp.size === 0) throw new Error('interp: xp and fp are empty.');
}

/** The last index of `xp`, as a tensor that depends on the check of its order. */
function lastIfIncreasing(xp: Tensor): Tensor {
  const last = xp.size - 1;
  const isInOrder = lessEqual(sliceAxis(xp, 0, 0, last), sliceAxis(xp, 0, 1, last));
  const isBad = run('LogicalNot', { x: isInOrder });
  return unlessAny('interp', isBad, 'xp must be increasing, and have no NaN', cast(last, 'int32'));
}

/**
 * For doubles `x` of shape `[1, n]`, a function from the real values at the points to those at `x`.
 * Its second argument is the result where `x` is NaN.
 */
function interpolator(x: Tensor, xp: Tensor, last: Tensor) {
  const above = run(
    'SearchSorted',
    { sortedSequence: reshape(xp, [1, -1]), values: x },
    { side: 'right' },
  );
  const ends = [maximum(sub(above, 1), 0), minimum(above, last)];
  const atEnds = (values: Tensor) => ends.map((end) => inDouble(gather(values, end)));
  const [x0, x1] = atEnds(xp);
  const isOutside = equal(ends[0], ends[1]);
  const width = where(isOutside, 1, sub(x1, x0));
  const [fromStart, fromEnd] = [x0, x1].map((end) => where(isOutside, 0, sub(x, end)));
  const isOnPoint = run('LogicalOr', { a: isOutside, b: equal(x, x0) });

  return (fp: Tensor, atNaN: number) => {
    const [y0, y1] = atEnds(fp);
    const slope = div(sub(y1, y0), width);
    const forward = add(mul(slope, fromStart), y0);
    // An infinite end makes that NaN. The line from the other end may still have a value.
    const isLevel = run('LogicalOr', { a: isOnPoint, b: equal(y0, y1) });
    const backward = where(isLevel, y0, add(mul(slope, fromEnd), y1));
    const y = where(isNan(forward), backward, forward);
    return xp.size === 1 ? y : where(isNan(x), atNaN, y);
  };
}

/**
 * The values at `x` of the straight lines between the points `(xp, fp)`, and beyond them the first
 * or last of `fp`. It computes in double, so that wide or steep lines do not overflow.
 */
export const interp = /* @__PURE__ */ checked(
  'interp(x, xp, fp)',
  <R extends Rank = Rank>(x: Operand<R>, xp: Operand, fp: Operand): Tensor<R> => {
    const interpolate = ([places, points, values]: Tensor[]) => {
      checkOperands(places, points, values);
      const hasDoubles = [x, xp, fp].some((operand) => isDouble(ownDTypeOf(operand) ?? ''));
      const rounded = (y: Tensor) => (hasDoubles ? y : cast(y, 'float32'));
      const last = tidy(() => lastIfIncreasing(points));
      const sorted = inDouble(points);
      const layout = { timeAxis: 0, frames: places.size, valuesPerFrame: 8 };
      const [y] = inStretches(reshape(places, [places.size]), layout, ({ first, count, read }) => {
        const at = interpolator(inDouble(read(first, first + count)), sorted, last);
        if (!isComplex(values.dtype)) return [rounded(at(values, Number.NaN))];
        return [complex(rounded(at(real(values), Number.NaN)), rounded(at(imag(values), 0)))];
      });
      return reshape<R>(y, places.shape as Tensor<R>['shape']);
    };
    return withTensors('interp', [x, xp, fp], interpolate, () => 'float64');
  },
);
