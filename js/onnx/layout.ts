// Shapes, axes, and the order in which a tensor's axes lie in memory. An order lists the axes from
// the outermost to the innermost.
import { util } from '@tensorflow/tfjs-core';
import { refuse } from './errors.js';

export const sizeOf = util.sizeFromShape;

/** The whole numbers from `begin` up to `end`. */
export function axesFrom(begin: number, end: number): number[] {
  const axes = [];
  for (let axis = begin; axis < end; axis++) axes.push(axis);
  return axes;
}

export const rowMajor = (rank: number): number[] => axesFrom(0, rank);

/** For ONNX's [batch, channels, ...spatial], the order that convolutions and pools work in. */
export const channelsLast = (rank: number): number[] => [0, ...axesFrom(2, rank), 1];

/** ONNX's filters are [out, in, ...spatial], and the kernels take [...spatial, in, out]. */
export const filterOrder = (rank: number): number[] =>
  [...axesFrom(2, rank), 1, 0].filter((axis) => axis < rank);

export const permuted = <T>(list: T[], order: number[]): T[] => order.map((axis) => list[axis]);

export const inverseOf = (order: number[]): number[] => order.map((_, axis) => order.indexOf(axis));

export const areEqual = <T>(a: T[], b: T[]): boolean =>
  a.length === b.length && a.every((item, at) => item === b[at]);

/** Resolves a negative axis, and refuses one out of range. */
export function axisIn(rank: number, axis: number): number {
  if (!(axis >= -rank && axis < rank)) refuse(`axis ${axis} is out of range for rank ${rank}`);
  return axis < 0 ? axis + rank : axis;
}

export function axesIn(rank: number, axes: number[]): number[] {
  const resolved = axes.map((axis) => axisIn(rank, axis));
  if (new Set(resolved).size < axes.length) refuse(`the axes [${axes}] name one axis twice`);
  return resolved;
}

/** Axes of length 1 can move without a copy, so this is what matters of an order. */
export const withoutUnitAxes = (shape: number[], order: number[]): number[] =>
  order.filter((axis) => shape[axis] !== 1);

/**
 * The order in which the same memory holds a reshaped tensor. There is none if the reshape joins
 * axes that are not neighbours in memory.
 */
export function orderAfterReshape(
  shape: number[],
  order: number[],
  newShape: number[],
): number[] | undefined {
  // A run is some axes that follow each other both in the shape and in memory.
  const ascending = withoutUnitAxes(shape, rowMajor(shape.length));
  const runs: { last: number; size: number; newAxes: number[] }[] = [];
  for (const axis of withoutUnitAxes(shape, order)) {
    const [run, place] = [runs.at(-1), ascending.indexOf(axis)];
    if (run?.last === place - 1) Object.assign(run, { last: place, size: run.size * shape[axis] });
    else runs.push({ last: place, size: shape[axis], newAxes: [] });
  }
  if (runs.length <= 1 || shape.includes(0)) return rowMajor(newShape.length);

  let next = 0;
  for (const run of [...runs].sort((a, b) => a.last - b.last)) {
    let size = 1;
    while (size < run.size || newShape[next] === 1) {
      size *= newShape[next];
      run.newAxes.push(next++);
    }
    if (size !== run.size) return undefined;
  }
  return runs.flatMap(({ newAxes }) => newAxes);
}
