// NumPy's functions along an axis that are a few kernels composed.

import { type Rank, reshape, type Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { isInteger } from '../dtypes.js';
import { sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { type Axes, axisOf, listOf } from './axes.js';
import { notEqual } from './logic.js';
import { abs2, div, sub } from './math.js';
import { type Operand, withTensors } from './operands.js';
import { cast } from './tensors.js';

export interface VarianceOptions {
  /** By default, all axes. */
  axis?: Axes;
  keepDims?: boolean;
  /** The divisor is the number of values minus `ddof`. */
  ddof?: number;
}

/** The mean squared distance from the mean. It is real for complex values too. */
export const variance = /* @__PURE__ */ checked(
  'variance(x, {axis, keepDims, ddof})',
  <R extends Rank = Rank>(
    x: Operand,
    { axis, keepDims, ddof = 0 }: VarianceOptions = {},
  ): Tensor<R> => {
    return withTensors('variance', [x], ([given]) => {
      const axes = listOf(axis ?? [...given.shape.keys()]).map((each) =>
        axisOf('variance', given, each),
      );
      const count = axes.reduce((product, each) => product * given.shape[each], 1);
      // Integers go through float64, because float32 would round large ones before the subtraction.
      const values = isInteger(given.dtype) ? cast(given, 'float64') : given;
      const mean = run('Mean', { x: values }, { axis: axes, keepDims: true });
      const total = run('Sum', { x: abs2(sub(values, mean)) }, { axis: axes, keepDims });
      const result = div<R>(total, Math.max(count - ddof, 0));
      return isInteger(given.dtype) ? cast(result, 'float32') : result;
    });
  },
);

function rollAxis(x: Tensor, axis: number, shift: number): Tensor {
  if (!Number.isInteger(shift))
    throw new Error(`roll: shift must be a whole number, not ${shift}.`);
  const extent = x.shape[axis];
  const wrapped = extent === 0 ? 0 : ((shift % extent) + extent) % extent;
  if (wrapped === 0) return x;
  const [head, tail] = run<Tensor[]>(
    'SplitV',
    { x },
    { numOrSizeSplits: [extent - wrapped, wrapped], axis },
  );
  return run('Concat', [tail, head], { axis });
}

/** Shifts values along axes, wrapping around. Without an axis, it shifts the flattened tensor. */
export const roll = /* @__PURE__ */ checked(
  'roll(x, shift, axis?)',
  <R extends Rank = Rank>(x: Operand<R>, shift: Axes, axis?: Axes | null): Tensor<R> => {
    const [shifts, axes] = [listOf(shift), listOf(axis ?? 0)];
    if (shifts.length !== axes.length && shifts.length !== 1 && axes.length !== 1) {
      throw new Error(`roll: ${shifts.length} shifts do not suit ${axes.length} axes.`);
    }
    return withTensors('roll', [x], ([given]) => {
      let rolled = axis === undefined || axis === null ? reshape(given, [given.size]) : given;
      for (let i = 0; i < (shifts.length === 1 ? axes : shifts).length; i++) {
        rolled = rollAxis(
          rolled,
          axisOf('roll', rolled, axes[i % axes.length]),
          shifts[i % shifts.length],
        );
      }
      return run('Reshape', { x: rolled }, { shape: given.shape });
    });
  },
);

export interface AxisOptions {
  /** By default, the last. */
  axis?: number;
}

function differences<R extends Rank>(x: Tensor, axis: number): Tensor<R> {
  const length = Math.max(x.shape[axis] - 1, 0);
  const later = sliceAxis(x, axis, x.shape[axis] - length, length);
  return (x.dtype === 'bool' ? notEqual : sub)(later, sliceAxis(x, axis, 0, length));
}

/** The difference of each value from the one before it. For bools, whether the two differ. */
export const diff = /* @__PURE__ */ checked(
  'diff(x, {axis})',
  <R extends Rank = Rank>(x: Operand<R>, { axis = -1 }: AxisOptions = {}): Tensor<R> => {
    return withTensors('diff', [x], ([values]) =>
      differences(values, axisOf('diff', values, axis)),
    );
  },
);
