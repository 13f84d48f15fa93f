// Arithmetic, rounding, selection and the parts of complex numbers.
import type { Tensor } from '@tensorflow/tfjs-core';
import { equal, less, lessEqual, where } from '../api/logic.js';
import {
  abs,
  conj,
  div,
  imag,
  log,
  mul,
  neg,
  polar,
  pow,
  real,
  round,
  square,
  sub,
} from '../api/math.js';
import { cast } from '../api/tensors.js';
import { isComplex, isDouble, isInteger } from '../dtypes.js';
import { run } from '../tfjs/engine.js';
import { and, divOrZero, replaceZeros, timesI } from './arithmetic.js';
import { sumTo } from './broadcast.js';
import {
  broadcasting,
  derivatives,
  dividingBy,
  eachInput,
  piecewiseConstant,
  type Rule,
  type Rules,
} from './rule.js';

/** A rule from each input's gradient in the broadcast shape, which depends on `dy` alone. */
function fromDyAlone(formulas: Record<string, (dy: Tensor) => Tensor>): Rule {
  return ({ inputs, dy }) =>
    eachInput(inputs, ({ shape }, name) => sumTo(formulas[name](dy), shape));
}

const same = (dy: Tensor) => dy;
const passThrough: Rule = ({ inputs, dy }) => eachInput(inputs, () => dy);

/**
 * Uses `where`, because multiplying by a mask would turn an infinite `dy` into NaN for the input
 * that was not chosen.
 */
const select: Rule = ({ inputs: { condition, t, e }, dy }) => ({
  t: () => sumTo(where(condition, dy, 0), t.shape),
  e: () => sumTo(where(condition, 0, dy), e.shape),
});

/** These rules read only the shapes of their float and complex inputs. */
export const SHAPE_ONLY_ELEMENTWISE: Rules = {
  Identity: passThrough,
  Cast: passThrough,
  Real: passThrough,
  AddN: passThrough,
  Imag: fromDyAlone({ input: timesI }),
  Conj: fromDyAlone({ x: conj }),
  Neg: fromDyAlone({ x: neg }),
  Add: fromDyAlone({ a: same, b: same }),
  Sub: fromDyAlone({ a: same, b: neg }),
  Complex: fromDyAlone({ real: same, imag }),
  Select: select,
  ZerosLike: piecewiseConstant,
  OnesLike: piecewiseConstant,
  Floor: piecewiseConstant,
  Ceil: piecewiseConstant,
  Round: piecewiseConstant,
  Sign: piecewiseConstant,
  Step: piecewiseConstant,
  OneHot: piecewiseConstant,
};

const complexMagnitude = broadcasting({ x: ({ x, y, dy }) => mul(dy, divOrZero(x, y)) });

/**
 * The slope at 0 is 0, as in TensorFlow, unless the same tensor also goes through a Relu. Then it
 * is -1. The cross-entropies of tfjs-core and tfjs-layers compute `relu(x) + log1p(exp(-abs(x)))`,
 * whose gradient at 0 is right only if both functions take the slope to the left.
 */
const magnitude: Rule<Record<string, number>> = (call) => {
  const { inputs, dy } = call;
  if (isComplex(inputs.x.dtype)) return complexMagnitude(call);
  if (call.feedsRelu('x')) return { x: () => where(less(0, inputs.x), dy, neg(dy)) };
  return { x: () => mul(dy, run('Sign', inputs)) };
};

/** For Maximum and Minimum. If the inputs are equal, `a` gets the whole gradient, as in TensorFlow. */
function choosing(choosesA: (a: Tensor, b: Tensor) => Tensor): Rule<never> {
  return broadcasting({
    a: ({ a, b, dy }) => where(choosesA(a, b), dy, 0),
    b: ({ a, b, dy }) => where(choosesA(a, b), 0, dy),
  });
}

/**
 * The logarithm of a power's base. It is taken as 0 for a base of 0, and for a negative base of a
 * real power.
 */
function logOfBase(base: Tensor, power: Tensor): Tensor {
  const x = isComplex(power.dtype)
    ? cast(replaceZeros(base, 1), power.dtype)
    : where(less(0, base), base, 1);
  return log(x);
}

/**
 * The base to use in the slope `b * a^(b - 1)`. For b = 0 the slope is 0, but `1 / a` overflows for
 * a tiny `a` and would make it NaN, so such a base becomes 1.
 */
function baseOfSlope(base: Tensor, exponent: Tensor): Tensor {
  const leastNormal = isDouble(base.dtype) ? 2 ** -1022 : 2 ** -126;
  const isTiny = less(abs(base), leastNormal);
  return where(and(equal(exponent, 0), isTiny), 1, base);
}

const division = broadcasting({
  a: dividingBy(({ b }) => b),
  b: ({ b, y, dy }) => neg(mul(dy, conj(div(y, b)))),
});

/** `tf.div` of integers runs FloorDiv, so integers get the gradient of a true division. */
const flooredDivision: Rule<Record<string, number>> = (call) => {
  const { inputs, y } = call;
  if (!isInteger(y.dtype)) return piecewiseConstant(call);
  return division({ ...call, y: div(inputs.a, inputs.b) });
};

export const ELEMENTWISE: Rules = {
  Multiply: derivatives({ a: ({ b }) => b, b: ({ a }) => a }),
  RealDiv: division,
  FloorDiv: flooredDivision,
  Square: derivatives({ x: ({ x }) => mul(2, x) }),
  Reciprocal: derivatives({ x: ({ y }) => neg(square(y)) }),
  Pow: derivatives({
    a: ({ a, b }) => mul(b, pow(baseOfSlope(a, b), sub(b, 1))),
    b: ({ a, y }) => mul(y, logOfBase(a, y)),
  }),
  Mod: broadcasting({
    a: ({ dy }) => dy,
    // The quotient is recovered from the remainder, because a / b may round up to the next whole
    // number.
    b: ({ a, b, y, dy }) => mul(dy, round(div(sub(y, a), b))),
  }),
  SquaredDifference: broadcasting({
    a: ({ a, b, dy }) => mul(mul(2, real(dy)), sub(a, b)),
    b: ({ a, b, dy }) => mul(mul(2, real(dy)), sub(b, a)),
  }),

  Maximum: choosing((a, b) => lessEqual(b, a)),
  Minimum: choosing(lessEqual),
  ClipByValue: broadcasting({
    x: ({ x, dy }, { clipValueMin, clipValueMax }) =>
      where(and(lessEqual(clipValueMin, x), lessEqual(x, clipValueMax)), dy, 0),
  }),

  Abs: magnitude,
  ComplexAbs: magnitude,
  Abs2: broadcasting({ x: ({ x, dy }) => mul(mul(2, dy), x) }),
  Angle: broadcasting({
    x: ({ x, dy }) => {
      // Two divisions, because the squared radius may overflow.
      const radius = abs(x);
      return mul(divOrZero(dy, radius), timesI(divOrZero(x, radius)));
    },
  }),
  Polar: derivatives({
    abs: ({ angle }) => polar(1, angle),
    angle: ({ y }) => timesI(y),
  }),
};
