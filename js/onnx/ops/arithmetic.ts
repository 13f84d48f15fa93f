import type { Tensor } from '@tensorflow/tfjs-core';
import { abs, add, div, maximum, minimum, mod, mul, neg, pow, sign, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { broadcastShape, commonTypeOf, elementwise } from '../broadcast.js';
import { type ElementType, INT64, isFloat, isUnsigned } from '../element_types.js';
import { refuse } from '../errors.js';
import { present } from '../graph.js';
import {
  cast,
  checkedWhole,
  converted,
  inDoubles,
  inOwnWidth,
  settled,
  truncated,
} from '../integers.js';
import { elementType, flag, type Operators, operator, optional, refined } from '../operator.js';
import { Value } from '../value.js';

type Binary<T> = (a: T, b: T) => T;

/** Shapes are computed as numbers. It gives nothing for any other operands, or an inexact result. */
function onShapes(a: Value, b: Value, formula: Binary<number>): Value | undefined {
  const [left, right] = [a.numbers, b.numbers];
  if (a.type !== INT64 || !left?.length || !right?.length || a.rank > 1 || b.rank > 1)
    return undefined;
  const shape = broadcastShape([a.shape, b.shape]);
  const length = shape[0] ?? 1;
  // Adding 0 turns -0 into 0.
  const numbers = Array.from(
    { length },
    (_, i) => formula(left[i % left.length], right[i % right.length]) + 0,
  );
  const isExact = [...left, ...right, ...numbers].every(Number.isSafeInteger);
  return isExact ? Value.known(INT64, numbers, shape) : undefined;
}

function binary(
  onNumbers: Binary<number>,
  onTensors: (type: ElementType, operands: Tensor[]) => Tensor,
) {
  return operator('a b', {}, ([a, b]) => {
    const type = commonTypeOf([a, b]);
    return (
      onShapes(a, b, onNumbers) ?? elementwise([a, b], (...operands) => onTensors(type, operands))
    );
  });
}

/** The remainder with the sign of the dividend, as C's `fmod`. */
const remainder = (a: Tensor, b: Tensor) => mul(sign(a), mod(abs(a), abs(b)));

const nonZero = (divisor: Tensor) =>
  mul(sign(divisor), checkedWhole('the size of an integer divisor', abs(divisor), 'float64', 1));

function quotient(type: ElementType, [a, b]: Tensor[]): Tensor {
  if (isFloat(type)) return div(a, b);
  // A quotient of safe integers never rounds up to the next integer.
  return inDoubles(type, [a, b], (x, y) => div(x, nonZero(y)));
}

/** Raises a power that is a few units too low in its last place to the integer that it should be. */
const POWER_SLACK = 2 ** -49;

function power(type: ElementType, base: Tensor, exponent: Tensor): Tensor {
  if (isFloat(type)) return pow(base, cast(exponent, base.dtype));
  const inexact = pow(cast(base, 'float64'), cast(exponent, 'float64'));
  return settled(truncated(mul(inexact, 1 + POWER_SLACK)), type, 0.5 / POWER_SLACK);
}

const sumOf = (terms: Value[]): Value => folded(terms, (type, pair) => inOwnWidth(type, pair, add));

function folded(operands: Value[], formula: (type: ElementType, pair: Tensor[]) => Tensor): Value {
  const type = commonTypeOf(operands);
  return operands.reduce((a, b) => elementwise([a, b], (...pair) => formula(type, pair)));
}

/** An op of floats that is one kernel. */
function ofFloats(kernel: string) {
  return operator('x', {}, ([x]) => {
    if (!isFloat(x.type)) refuse(`it is not defined for ${x.type.name}`);
    return x.like(run(kernel, { x: x.held() }));
  });
}

// biome-ignore format: a list of names
const FUNCTIONS = [
  'Acos', 'Acosh', 'Asin', 'Asinh', 'Atan', 'Atanh', 'Ceil', 'Cos', 'Cosh', 'Erf', 'Exp', 'Floor',
  'Log', 'Reciprocal', 'Round', 'Sin', 'Sinh', 'Sqrt', 'Tan',
];

export function castTo(type: ElementType, x: Value): Value {
  if (type === x.type) return x;
  const { low, count } = type.integers ?? { low: 0, count: 0 };
  const fits = (value: number) => Number.isInteger(value) && value >= low && value < low + count;
  if (x.numbers?.every(fits))
    return Value.known(
      type,
      x.numbers.map((value) => value + 0),
      x.shape,
    );
  return x.like(converted(x.held(), x.type, type), type);
}

/** They concern only the 8-bit floats, which are refused. */
const OF_FLOAT8 = { saturate: flag(true), round_mode: optional('string') };

function clipped(x: Value, low?: Value, high?: Value): Value {
  // A bound that was an attribute is float32, whatever the input is.
  const bounded = (y: Value, bound: Value | undefined, formula: Binary<Tensor>) =>
    bound ? elementwise([y, castTo(x.type, bound).reshaped([])], formula) : y;
  const bounds = present([low, high]).map((bound) => bound.numbers?.[0] ?? Number.NaN);
  if (isFloat(x.type) && bounds[0] <= bounds[1]) {
    const [clipValueMin, clipValueMax] = bounds;
    return x.like(run('ClipByValue', { x: x.held() }, { clipValueMin, clipValueMax }));
  }
  return bounded(bounded(x, low, maximum), high, minimum);
}

export const ARITHMETIC: Operators = {
  ...Object.fromEntries(FUNCTIONS.map((name) => [name, ofFloats(name)])),
  Abs: operator('x', {}, ([x]) =>
    isUnsigned(x.type) ? x : x.like(inOwnWidth(x.type, [x.held()], abs)),
  ),
  Neg: operator('x', {}, ([x]) => x.like(inOwnWidth(x.type, [x.held()], neg))),
  Sign: operator('x', {}, ([x]) => x.like(sign(x.held()))),
  Add: binary(
    (a, b) => a + b,
    (type, operands) => inOwnWidth(type, operands, add),
  ),
  Sub: binary(
    (a, b) => a - b,
    (type, operands) => inOwnWidth(type, operands, sub),
  ),
  Mul: binary(
    (a, b) => a * b,
    (type, operands) => inOwnWidth(type, operands, mul),
  ),
  Div: binary((a, b) => Math.trunc(a / b), quotient),
  Mod: operator('a b', { fmod: flag() }, ([a, b], { fmod }) => {
    const [type, formula] = [commonTypeOf([a, b]), fmod ? remainder : mod];
    if (isFloat(type)) return elementwise([a, b], formula);
    return elementwise([a, b], (...pair) =>
      inDoubles(type, pair, (x, y) => formula(x, nonZero(y))),
    );
  }),
  Pow: operator('x y', {}, ([x, y]) => elementwise([x, y], (a, b) => power(x.type, a, b))),
  Sum: operator('...terms', {}, sumOf),
  Mean: operator('...terms', {}, (terms) =>
    elementwise([sumOf(terms)], (x) => div(x, terms.length)),
  ),
  Max: operator('...operands', {}, (operands) => folded(operands, (_, [a, b]) => maximum(a, b))),
  Min: operator('...operands', {}, (operands) => folded(operands, (_, [a, b]) => minimum(a, b))),
  Clip: operator('x min? max?', {}, (inputs) => clipped(...inputs), {
    formerAttributes: ['min', 'max'],
  }),
  Cast: operator(
    'x',
    { to: refined(elementType, (type) => type ?? refuse('it is missing')), ...OF_FLOAT8 },
    ([x], { to }) => castTo(to, x),
  ),
  CastLike: operator('x like', OF_FLOAT8, ([x, like]) => castTo(like.type, x)),
};
