// Sorting, and what follows from the order of real values.
import { type Rank, reshape, type Tensor, type Tensor1D, util } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import type { AxisOptions } from './arrays.js';
import { type Axes, axisOf, listOf } from './axes.js';
import { type Operand, runKernel, withTensors } from './operands.js';

/** In ascending order, with NaN last. Equal values stay in their order. */
export const sort = /* @__PURE__ */ checked(
  'sort(x, {axis})',
  <R extends Rank = Rank>(x: Operand<R>, { axis = -1 }: AxisOptions = {}): Tensor<R> =>
    runKernel('sort', 'Sort', { x }, { axis }),
);

/** The int32 positions that `sort` takes its values from. */
export const argsort = /* @__PURE__ */ checked(
  'argsort(x, {axis})',
  <R extends Rank = Rank>(x: Operand<R>, { axis = -1 }: AxisOptions = {}): Tensor<R> =>
    runKernel('argsort', 'Argsort', { x }, { axis }),
);

export interface QuantileOptions {
  /** By default, all axes. */
  axis?: Axes | null;
  keepDims?: boolean;
}

function quantileOf<R extends Rank>(
  caller: string,
  operand: Operand,
  q: number,
  { axis, keepDims }: QuantileOptions,
): Tensor<R> {
  return withTensors(caller, [operand], ([x]) => {
    const all = [...x.shape.keys()];
    const named = listOf(axis ?? all).map((each) => axisOf(caller, x, each));
    const reduced = all.filter((each) => named.includes(each));
    if (reduced.length < named.length) throw new Error(`${caller}: [${named}] repeats an axis.`);

    // The kernel takes one axis, so the reduced ones are joined at the place of the first.
    const first = reduced[0] ?? 0;
    const kept = all.filter((each) => !reduced.includes(each));
    const [before, after] = [kept.slice(0, first), kept.slice(first)];
    const areNeighbours = reduced.every((each, i) => each === first + i);
    const moved = areNeighbours ? x : transpose(x, [...before, ...reduced, ...after]);
    const extentsOf = (axes: number[]) => axes.map((each) => x.shape[each]);
    const joined = [before, reduced, after].map((axes) => util.sizeFromShape(extentsOf(axes)));
    const y = run('Quantile', { x: reshape(moved, joined) }, { q, axis: 1 });
    const withOnes = x.shape.map((extent, each) => (reduced.includes(each) ? 1 : extent));
    return run('Reshape', { x: y }, { shape: keepDims ? withOnes : extentsOf(kept) });
  });
}

/** The value that lies the fraction `q` of the way through the sorted values, interpolated linearly. */
export const quantile = /* @__PURE__ */ checked(
  'quantile(x, q, {axis, keepDims})',
  <R extends Rank = Rank>(x: Operand, q: number, options: QuantileOptions = {}): Tensor<R> =>
    quantileOf('quantile', x, q, options),
);

/** The middle value, or the mean of the two in the middle. */
export const median = /* @__PURE__ */ checked(
  'median(x, {axis, keepDims})',
  <R extends Rank = Rank>(x: Operand, options: QuantileOptions = {}): Tensor<R> =>
    quantileOf('median', x, 0.5, options),
);

export interface MedianFilterOptions extends AxisOptions {
  /** The window's length, which is odd. */
  size: number;
}

/** The median of the window around each value. Beyond its ends, the signal is its mirror image. */
export const medianFilter = /* @__PURE__ */ checked(
  'medianFilter(x, {size, axis})',
  <R extends Rank = Rank>(x: Operand<R>, { size, axis = -1 }: MedianFilterOptions): Tensor<R> =>
    runKernel('medianFilter', 'MedianFilter', { x }, { size, axis }),
);

/** Each is a least value. */
export interface PeakOptions {
  height?: number;
  /** In samples. Of two peaks that are nearer, the lower is dropped. */
  distance?: number;
  /** How far the signal falls, on both sides, before it gets higher than the peak or ends. */
  prominence?: number;
}

/** The int32 positions of the local maxima of a vector. A flat top counts once, at its middle. */
export const findPeaks = /* @__PURE__ */ checked(
  'findPeaks(x, {height, distance, prominence})',
  (x: Operand, options: PeakOptions = {}): Tensor1D =>
    runKernel('findPeaks', 'FindPeaks', { x }, options),
);
