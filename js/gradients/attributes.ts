// Reads the attributes that kernels accept in several forms.
import type { Tensor } from '@tensorflow/tfjs-core';
import { listOf } from '../api/axes.js';
import { transpose } from '../kernels/movement.js';

export type Numbers = number | ArrayLike<number>;

/** One axis, counted from the start. */
export function axisOf(axis: Numbers | null | undefined, rank: number): number {
  const [given] = listOf(axis ?? 0);
  return given < 0 ? given + rank : given;
}

/** Several axes, counted from the start. No list means all of them. */
export function axesOf(axes: Numbers | null | undefined, rank: number): number[] {
  if (axes === null || axes === undefined) return [...Array(rank).keys()];
  return listOf(axes).map((axis) => axisOf(axis, rank));
}

/**
 * The attributes that convolutions and poolings share. Their rules pass any others on to the
 * gradient kernels.
 */
export interface WindowAttrs {
  dilations?: Numbers;
  dataFormat?: string;
  dimRoundingMode?: string;
}

export const isChannelsFirst = ({ dataFormat }: WindowAttrs): boolean =>
  /^nc|first$/i.test(dataFormat ?? '');

export function channelsLast(x: Tensor, attrs: WindowAttrs): Tensor {
  return isChannelsFirst(attrs) ? transpose(x, [0, ...[...x.shape.keys()].slice(2), 1]) : x;
}
