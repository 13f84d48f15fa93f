import type { Tensor } from '@tensorflow/tfjs-core';

import { isList } from '../dtypes.js';

export type Axes = number | readonly number[];

export const listOf = (values: number | ArrayLike<number>): number[] =>
  isList(values) ? Array.from(values) : [values];

/** Resolves a negative axis, and refuses one that `x` lacks. */
export function axisOf(caller: string, x: Tensor, axis: number): number {
  if (Number.isInteger(axis) && axis >= -x.rank && axis < x.rank)
    return axis < 0 ? axis + x.rank : axis;
  if (typeof axis !== 'number')
    throw new Error(`${caller}: an axis must be a number, not ${JSON.stringify(axis)}.`);
  throw new Error(`${caller}: axis ${axis} is out of range for rank ${x.rank}.`);
}
