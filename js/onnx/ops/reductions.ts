import type { Tensor } from '@tensorflow/tfjs-core';
import { isFinite as isFiniteAt, where } from '../../api/logic.js';
import { abs, add, div, exp, log, mul, sqrt, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { type Reducer, reduced, reducerOf } from '../broadcast.js';
import { BOOL, type ElementType, isFloat, isUnsigned } from '../element_types.js';
import { inDoubles, inOwnWidth, sumInOwnWidth } from '../integers.js';
import { axesIn, axisIn, permuted, rowMajor, sizeOf } from '../layout.js';
import { flag, type Operators, operator } from '../operator.js';
import type { Value } from '../value.js';
import { filled } from './creation.js';
import { withoutAxes } from './shapes.js';

export const sum = reducerOf('Sum');
export const mean = reducerOf('Mean');
export const max = reducerOf('Max');

export const sumOfSquares: Reducer = (x, axes) => sum(mul(x, x), axes);
export const normL1: Reducer = (x, axes) => sum(abs(x), axes);
export const normL2: Reducer = (x, axes) => sqrt(sumOfSquares(x, axes));

/** The largest finite value is taken out first, so that no exponential overflows. */
const logSumExp: Reducer = (x, axes) => {
  if (x.size === 0) return log(sum(x, axes));
  const largest = max(x, axes);
  const shift = where(isFiniteAt(largest), largest, 0);
  return add(log(sum(exp(sub(x, shift)), axes)), shift);
};

type Reduction = (x: Value, axes: number[]) => Value;

/** `arithmetic` says how integers go through the reducer. */
const by =
  (reducer: Reducer, arithmetic: typeof inOwnWidth): Reduction =>
  (x, axes) =>
    reduced(x, axes, (held, places) =>
      arithmetic(x.type, [held], (values) => reducer(values, places)),
    );

/** The least and the greatest value of a type. Infinity stands for those of 64 bits. */
function extremesOf(type: ElementType): [number, number] {
  if (!type.integers) return type === BOOL ? [0, 1] : [-Infinity, Infinity];
  const { low, count } = type.integers;
  return [low, count > 2 ** 32 ? Infinity : low + count - 1];
}

/** Of no elements, it is the type's extreme on the other side. */
const extreme =
  (kernel: string, otherSide: 0 | 1): Reduction =>
  (x, axes) => {
    if (x.size > 0) return reduced(x, axes, reducerOf(kernel));
    const shape = x.shape.map((extent, axis) => (axes.includes(axis) ? 1 : extent));
    return filled(x.type, shape, extremesOf(x.type)[otherSide]);
  };

const averaged: Reduction = (x, axes) => {
  const count = sizeOf(permuted(x.shape, axes));
  return by(isFloat(x.type) ? mean : (y, places) => div(sum(y, places), count), inDoubles)(x, axes);
};

function reduction(reduce: Reduction) {
  return operator(
    'x #axes?',
    { keepdims: flag(true), noop_with_empty_axes: flag() },
    ([x, given], { keepdims, noop_with_empty_axes }) => {
      const named = axesIn(x.rank, given?.read() ?? []);
      const axes = named.length > 0 || noop_with_empty_axes ? named : rowMajor(x.rank);
      const y = reduce(x, axes);
      return keepdims ? y : withoutAxes(y, axes);
    },
    { formerAttributes: ['axes'] },
  );
}

export const REDUCTIONS: Operators = {
  ReduceSum: reduction(by(sum, sumInOwnWidth)),
  ReduceSumSquare: reduction(by(sumOfSquares, inOwnWidth)),
  ReduceProd: reduction(by(reducerOf('Prod'), inOwnWidth)),
  ReduceL1: reduction((x, axes) => by(isUnsigned(x.type) ? sum : normL1, inOwnWidth)(x, axes)),
  ReduceL2: reduction(by(normL2, inDoubles)),
  ReduceLogSum: reduction(by((x, axes) => log(sum(x, axes)), inDoubles)),
  ReduceLogSumExp: reduction(by(logSumExp, inDoubles)),
  ReduceMean: reduction(averaged),
  ReduceMax: reduction(extreme('Max', 0)),
  ReduceMin: reduction(extreme('Min', 1)),
  CumSum: operator('x #axis', { exclusive: flag(), reverse: flag() }, ([x, given], attributes) => {
    const axis = x.placeOf(axisIn(x.rank, given.readOne()));
    const accumulate = (values: Tensor) => run('Cumsum', { x: values }, { ...attributes, axis });
    return x.like(inOwnWidth(x.type, [x.held()], accumulate));
  }),
};
