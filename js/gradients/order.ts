// Each result of these kernels is one input value, or lies between two. Its gradient goes to those.
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { add, mul } from '../api/math.js';
import { sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { axisOf } from './attributes.js';
import type { Rule, Rules } from './rule.js';
import { integers, segmentSum } from './scatter.js';

/** Adds each value to zeros like `x`, at its position along `axis`. */
function scatterAlong(x: Tensor, axis: number, positions: Tensor, values: Tensor): Tensor {
  if (x.size === 0) return zeros(x.shape);
  const starts = sliceAxis(reshape(integers(x.size), x.shape), axis, 0, 1);
  const places = add(starts, mul(positions, x.strides[axis] ?? 1));
  return reshape(segmentSum(reshape(values, places.shape), places, x.size), x.shape);
}

const picking =
  (positionsKernel: string): Rule<{ axis: number }> =>
  ({ inputs: { x }, attrs, dy }) => ({
    x: () => scatterAlong(x, axisOf(attrs.axis, x.rank), run(positionsKernel, { x }, attrs), dy),
  });

const quantile: Rule<{ q: number; axis: number }> = ({ inputs: { x }, attrs, dy }) => ({
  x: () => {
    if (x.size === 0) return zeros(x.shape);
    const axis = axisOf(attrs.axis, x.rank);
    const order = run('Argsort', { x }, { axis });
    const toRank = (rank: number, share: Tensor) =>
      scatterAlong(x, axis, sliceAxis(order, axis, rank, 1), share);
    const place = attrs.q * (x.shape[axis] - 1);
    const [rank, fraction] = [Math.floor(place), place % 1];
    if (fraction === 0) return toRank(rank, dy);
    return add(toRank(rank, mul(dy, 1 - fraction)), toRank(rank + 1, mul(dy, fraction)));
  },
});

export const ORDER: Rules = {
  Sort: picking('Argsort'),
  MedianFilter: picking('MedianFilterPositions'),
  Quantile: quantile,
};
