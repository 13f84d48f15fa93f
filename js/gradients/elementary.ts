// The elementary functions, and the activations.
import type { Tensor } from '@tensorflow/tfjs-core';
import { less, lessEqual, where } from '../api/logic.js';
import {
  abs,
  add,
  conj,
  cos,
  cosh,
  div,
  exp,
  minimum,
  mul,
  neg,
  rsqrt,
  sigmoid,
  sin,
  sinh,
  square,
  sub,
} from '../api/math.js';
import { complex } from '../api/tensors.js';
import { run } from '../tfjs/engine.js';
import { and, divOrZero } from './arithmetic.js';
import {
  broadcasting,
  derivatives,
  dividingBy,
  type Formula,
  type Rule,
  type Rules,
} from './rule.js';

const derivative = (x: Formula) => derivatives({ x });

const inverseDerivative = (divisor: Formula) => broadcasting({ x: dividingBy(divisor) });

/** The magnitude of a complex number, which is found without squares that could overflow. */
const hypot = (real: Tensor, imag: Tensor | number) => abs(complex(real, imag));

/** `part / (a^2 + b^2)`, and 0 at the origin, as for `angle`. */
function overSquaredRadius(part: Tensor, a: Tensor, b: Tensor): Tensor {
  const radius = hypot(a, b);
  return divOrZero(divOrZero(part, radius), radius);
}

/** `1 - x^2`, factored so that it stays accurate near ±1. */
const oneMinusSquare = (x: Tensor) => mul(sub(1, x), add(1, x));
const gaussian = (x: Tensor) => mul(2 / Math.sqrt(Math.PI), exp(neg(square(x))));

export const ELEMENTARY: Rules = {
  Exp: derivative(({ y }) => y),
  Expm1: derivative(({ x }) => exp(x)),
  Log: inverseDerivative(({ x }) => x),
  Log1p: inverseDerivative(({ x }) => add(1, x)),
  Log2: inverseDerivative(({ x }) => mul(x, Math.LN2)),
  Log10: broadcasting({ x: ({ x, dy }) => div(mul(dy, Math.LOG10E), conj(x)) }),
  Sqrt: inverseDerivative(({ y }) => mul(2, y)),
  Rsqrt: derivative(({ x, y }) => div(mul(-0.5, y), x)),
  Sin: derivative(({ x }) => cos(x)),
  Cos: derivative(({ x }) => neg(sin(x))),
  Tan: derivative(({ y }) => add(1, square(y))),
  Sinh: derivative(({ x }) => cosh(x)),
  Cosh: derivative(({ x }) => sinh(x)),
  Tanh: derivative(({ y }) => oneMinusSquare(y)),
  Asin: derivative(({ x }) => rsqrt(oneMinusSquare(x))),
  Acos: derivative(({ x }) => neg(rsqrt(oneMinusSquare(x)))),
  Atan: derivative(({ x }) => div(1, add(1, square(x)))),
  Asinh: inverseDerivative(({ x }) => hypot(x, 1)),
  Acosh: derivative(({ x }) => mul(rsqrt(sub(x, 1)), rsqrt(add(x, 1)))),
  Atanh: derivative(({ x }) => div(1, oneMinusSquare(x))),
  Erf: derivative(({ x }) => gaussian(x)),
  Erfc: derivative(({ x }) => neg(gaussian(x))),
  Atan2: derivatives({
    a: ({ a, b }) => overSquaredRadius(b, a, b),
    b: ({ a, b }) => overSquaredRadius(neg(a), a, b),
  }),
};

const SELU_SCALE = 1.0507009873554805;
const SELU_SCALE_TIMES_ALPHA = 1.7580993408473768;

const eluGrad: Rule = ({ inputs, dy }) => ({
  dy: () => run('EluGrad', { dy, y: inputs.y }),
  y: () => where(less(inputs.y, 0), mul(dy, inputs.dy), 0),
});

/** Where an activation has a kink, its gradient is the slope to the left of it. */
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
  Selu: derivative(({ x }) =>
    where(less(0, x), SELU_SCALE, mul(exp(minimum(x, 0)), SELU_SCALE_TIMES_ALPHA)),
  ),
  Sigmoid: derivative(({ y }) => mul(y, sub(1, y))),
  Softplus: derivative(({ x }) => sigmoid(x)),
};
