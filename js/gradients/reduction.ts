import { backend_util, reshape, slice, type Tensor, util } from '@tensorflow/tfjs-core';
import { add, broadcastTo, conj, div, mul, padAxis, run } from './ops.js';
import type { Call, Rule, Rules } from './rule.js';

interface ReductionAttrs {
  axis?: number | number[];
}

interface ScanAttrs {
  axis: number;
  exclusive?: boolean;
  reverse?: boolean;
}

function reducedAxes({ inputs: { x }, attrs }: Call<ReductionAttrs>): number[] {
  return util.parseAxisParam(attrs.axis as number[], x.shape);
}

/** Repeats the output's gradient along the reduced axes. */
function spread(call: Call<ReductionAttrs>): Tensor {
  const { shape } = call.inputs.x;
  const axes = reducedAxes(call);
  const kept = shape.map((extent, axis) => (axes.includes(axis) ? 1 : extent));
  return broadcastTo(reshape(call.dy, kept), shape);
}

/** For each element, the product of those reduced with it. No division, so zeros are safe. */
function productOfOthers(x: Tensor, axes: number[]): Tensor {
  const kept = [...x.shape.keys()].filter((axis) => !axes.includes(axis));
  const perm = [...kept, ...new Set(axes)];
  const moved = run('Transpose', { x }, { perm });
  const count = util.sizeFromShape(moved.shape.slice(0, kept.length));
  const rows = reshape(moved, [count, util.sizeFromShape(moved.shape.slice(kept.length))]);
  const side = (reverse: boolean) =>
    run('Cumprod', { x: rows }, { axis: 1, exclusive: true, reverse });
  const others = reshape(mul(side(false), side(true)), moved.shape);
  return run('Transpose', { x: others }, { perm: backend_util.getUndoAxesPermutation(perm) });
}

const sum: Rule<ReductionAttrs> = (call) => ({ x: () => spread(call) });

const mean: Rule<ReductionAttrs> = (call) => ({
  x: () => div(spread(call), call.inputs.x.size / call.y.size),
});

const prod: Rule<ReductionAttrs> = (call) => ({
  x: () => mul(spread(call), conj(productOfOthers(call.inputs.x, reducedAxes(call)))),
});

const cumsum: Rule<ScanAttrs> = ({ attrs, dy }) => ({
  x: () => run('Cumsum', { x: dy }, { ...attrs, reverse: !attrs.reverse }),
});

/**
 * The gradient of x[i] is the conjugate product before it, times s[i] = dy[i] + conj(x[i+1]) s[i+1].
 * That recurrence is solved by doubling its reach, since dividing by x would fail at zeros.
 */
const cumprod: Rule<ScanAttrs> = ({ inputs: { x }, attrs, dy }) => ({
  x: () => {
    const { axis, exclusive, reverse } = attrs;
    const ahead = (values: Tensor, by: number) => {
      const padded = padAxis(values, axis, reverse ? by : 0, reverse ? 0 : by);
      return slice(padded, x.shape.map(() => 0).with(axis, reverse ? 0 : by), x.shape);
    };
    let sums = exclusive ? ahead(dy, 1) : dy;
    let factors = ahead(conj(x), 1);
    for (let reach = 1; reach < (x.shape.at(axis) as number); reach *= 2) {
      sums = add(sums, mul(factors, ahead(sums, reach)));
      factors = mul(factors, ahead(factors, reach));
    }
    return mul(sums, conj(run('Cumprod', { x }, { ...attrs, exclusive: true })));
  },
});

export const LINEAR_REDUCTIONS: Rules = { Sum: sum, Mean: mean, Cumsum: cumsum };
export const NONLINEAR_REDUCTIONS: Rules = { Prod: prod, Cumprod: cumprod };
