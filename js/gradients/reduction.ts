import { backend_util, reshape, type Tensor, util } from '@tensorflow/tfjs-core';
import { equal, where } from '../api/logic.js';
import { add, conj, div, mul } from '../api/math.js';
import { padAxis, sliceAxis, transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { axesOf, axisOf, type Numbers } from './attributes.js';
import { broadcastTo, sumTo } from './broadcast.js';
import type { Call, Rule, Rules } from './rule.js';

interface ReductionAttrs {
  axis?: Numbers;
  /** Max's name for the axes. */
  reductionIndices?: Numbers;
}

interface ScanAttrs {
  axis: Numbers;
  exclusive?: boolean;
  reverse?: boolean;
}

function reducedAxes({ inputs: { x }, attrs }: Call<ReductionAttrs>): number[] {
  return axesOf(attrs.axis ?? attrs.reductionIndices, x.rank);
}

/** The output or its gradient, with a length of 1 on each reduced axis. */
function withReducedAxes(values: Tensor, call: Call<ReductionAttrs>): Tensor {
  const axes = reducedAxes(call);
  const shape = call.inputs.x.shape.map((extent, axis) => (axes.includes(axis) ? 1 : extent));
  return reshape(values, shape);
}

/**
 * For each element, the product of all the others that are reduced with it. It does not divide, so
 * zeros are safe.
 */
function productOfOthers(x: Tensor, axes: number[]): Tensor {
  const kept = [...x.shape.keys()].filter((axis) => !axes.includes(axis));
  const perm = [...kept, ...new Set(axes)];
  const moved = transpose(x, perm);
  const count = util.sizeFromShape(moved.shape.slice(0, kept.length));
  const rows = reshape(moved, [count, util.sizeFromShape(moved.shape.slice(kept.length))]);
  const side = (reverse: boolean) =>
    run('Cumprod', { x: rows }, { axis: 1, exclusive: true, reverse });
  const others = reshape(mul(side(false), side(true)), moved.shape);
  return transpose(others, backend_util.getUndoAxesPermutation(perm));
}

const sum: Rule<ReductionAttrs> = (call) => ({
  x: () => broadcastTo(withReducedAxes(call.dy, call), call.inputs.x.shape),
});

const mean: Rule<ReductionAttrs> = (call) =>
  sum({ ...call, dy: div(call.dy, call.inputs.x.size / call.y.size) });

const prod: Rule<ReductionAttrs> = (call) => ({
  x: () =>
    mul(withReducedAxes(call.dy, call), conj(productOfOthers(call.inputs.x, reducedAxes(call)))),
});

/** Equal values share the gradient, as in TensorFlow. */
const extreme: Rule<ReductionAttrs> = (call) => ({
  x: () => {
    const { x } = call.inputs;
    const dy = withReducedAxes(call.dy, call);
    const isExtreme = equal(x, withReducedAxes(call.y, call));
    return where(isExtreme, div(dy, sumTo(isExtreme, dy.shape)), 0);
  },
});

const cumsum: Rule<ScanAttrs> = ({ attrs, dy }) => ({
  x: () => run('Cumsum', { x: dy }, { ...attrs, reverse: !attrs.reverse }),
});

/**
 * The gradient of x[i] is the conjugate of the product before it, times s[i], where s[i] = dy[i] +
 * conj(x[i+1]) s[i+1]. Dividing by x would fail at zeros, so the recurrence is solved by a parallel
 * scan, in log2(length) steps.
 */
const cumprod: Rule<ScanAttrs> = ({ inputs: { x }, attrs, dy }) => ({
  x: () => {
    const { exclusive, reverse } = attrs;
    const axis = axisOf(attrs.axis, x.rank);
    const length = x.shape[axis];
    const ahead = (values: Tensor, by: number) => {
      const padded = padAxis(values, axis, reverse ? by : 0, reverse ? 0 : by);
      return sliceAxis(padded, axis, reverse ? 0 : by, length);
    };
    let sums = exclusive ? ahead(dy, 1) : dy;
    let factors = ahead(conj(x), 1);
    for (let reach = 1; reach < length; reach *= 2) {
      sums = add(sums, mul(factors, ahead(sums, reach)));
      factors = mul(factors, ahead(factors, reach));
    }
    return mul(sums, conj(run('Cumprod', { x }, { ...attrs, exclusive: true })));
  },
});

export const SHAPE_ONLY_REDUCTIONS: Rules = { Sum: sum, Mean: mean, Cumsum: cumsum };
export const REDUCTIONS: Rules = {
  Prod: prod,
  Cumprod: cumprod,
  Max: extreme,
  Min: extreme,
};
