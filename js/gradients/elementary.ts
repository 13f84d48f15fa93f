// The elementary functions, and the activations.
import type { Tensor } from '@tensorflow/tfjs-core';
import {
  add,
  and,
  div,
  exp,
  less,
  lessEqual,
  mul,
  neg,
  rsqrt,
  run,
  square,
  sub,
  where,
} from './ops.js';
import { broadcasting, derivatives, type Formula, type Rule, type Rules } from './rule.js';

const derivative = (x: Formula) => derivatives({ x });

/** Factored, which keeps its digits near ±1. */
const oneLessSquare = (x: Tensor) => mul(sub(1, x), add(1, x));
const gaussian = (x: Tensor) => mul(2 / Math.sqrt(Math.PI), exp(neg(square(x))));

export const ELEMENTARY: Rules = {
  Exp: derivative(({ y }) => y),
  Expm1: derivative(({ x }) => exp(x)),
  Log: derivative(({ x }) => div(1, x)),
  Log1p: derivative(({ x }) => div(1, add(1, x))),
  Log2: derivative(({ x }) => div(Math.LOG2E, x)),
  Log10: derivative(({ x }) => div(Math.LOG10E, x)),
  Sqrt: derivative(({ y }) => div(0.5, y)),
  Rsqrt: derivative(({ x, y }) => div(mul(-0.5, y), x)),
  Sin: derivative(({ x }) => run('Cos', { x })),
  Cos: derivative(({ x }) => neg(run('Sin', { x }))),
  Tan: derivative(({ y }) => add(1, square(y))),
  Sinh: derivative(({ x }) => run('Cosh', { x })),
  Cosh: derivative(({ x }) => run('Sinh', { x })),
  Tanh: derivative(({ y }) => oneLessSquare(y)),
  Asin: derivative(({ x }) => rsqrt(oneLessSquare(x))),
  Acos: derivative(({ x }) => neg(rsqrt(oneLessSquare(x)))),
  Atan: derivative(({ x }) => div(1, add(1, square(x)))),
  Asinh: derivative(({ x }) => rsqrt(add(1, square(x)))),
  Acosh: derivative(({ x }) => rsqrt(mul(sub(x, 1), add(x, 1)))),
  Atanh: derivative(({ x }) => div(1, oneLessSquare(x))),
  Erf: derivative(({ x }) => gaussian(x)),
  Erfc: derivative(({ x }) => neg(gaussian(x))),
  Atan2: derivatives({
    a: ({ a, b }) => div(b, add(square(a), square(b))),
    b: ({ a, b }) => div(neg(a), add(square(a), square(b))),
  }),
};

const SELU_SCALE = 1.0507009873554805;
const SELU_SCALE_TIMES_ALPHA = 1.7580993408473768;

const eluGrad: Rule = ({ inputs, dy }) => ({
  dy: () => run('EluGrad', { dy, y: inputs.y }),
  y: () => where(less(inputs.y, 0), mul(dy, inputs.dy), 0),
});

/** At a corner, each takes the side that core's rule takes. */
export const ACTIVATIONS: Rules = {
  Relu: broadcasting({ x: ({ x, dy }) => where(less(0, x), dy, 0) }),
  Relu6: broadcasting({ x: ({ x, dy }) => where(and(less(0, x), lessEqual(x, 6)), dy, 0) }),
  LeakyRelu: broadcasting({ x: ({ x, dy }, { alpha }) => where(less(0, x), dy, mul(dy, alpha)) }),
  Prelu: broadcasting({
    x: ({ x, alpha, dy }) => where(less(0, x), dy, mul(dy, alpha)),
    alpha: ({ x, dy }) => where(less(0, x), 0, mul(dy, x)),
  }),
  Elu: broadcasting({ x: ({ y, dy }) => run('EluGrad', { dy, y }) }),
  EluGrad: eluGrad,
  Selu: derivative(({ x, y }) => where(less(0, x), SELU_SCALE, add(y, SELU_SCALE_TIMES_ALPHA))),
  Sigmoid: derivative(({ y }) => mul(y, sub(1, y))),
  Softplus: derivative(({ x }) => run('Sigmoid', { x })),
};
