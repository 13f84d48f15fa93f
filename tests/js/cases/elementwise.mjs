import {
  arithmeticOf,
  broadcastOffset,
  broadcastShape,
  complexOf,
  floatOf,
  inexactOf,
  isComplex,
  isWhole,
  listOf,
  numberOf,
  pairAt,
  plus,
  realOf,
  rounded,
  tabulate,
  times,
} from '../support/arrays.mjs';
import { NON_FINITE } from '../support/draws.mjs';

const { abs, cos, cosh, exp, expm1, floor, hypot, imul, log, log1p, max, min, sin, sinh, sqrt } =
  Math;

const ONE = [1, 0];
const negated = ([a, b]) => [-a, -b];
const minus = (z, w) => plus(z, negated(w));
const over = (z, [c, d]) => times(z, [c, -d]).map((part) => part / (c * c + d * d));
const complexExp = ([a, b]) => [exp(a) * cos(b), exp(a) * sin(b)];
const complexLog = ([a, b]) => [log(hypot(a, b)), Math.atan2(b, a)];
const complexPow = (z, w) => complexExp(times(w, complexLog(z)));
const complexSin = ([a, b]) => [sin(a) * cosh(b), cos(a) * sinh(b)];
const complexCos = ([a, b]) => [cos(a) * cosh(b), -sin(a) * sinh(b)];
const complexSinh = ([a, b]) => [sinh(a) * cos(b), cosh(a) * sin(b)];
const complexCosh = ([a, b]) => [cosh(a) * cos(b), sinh(a) * sin(b)];

/** By the series whose terms are all positive. */
function erf(x) {
  if (!(abs(x) < 6)) return Math.sign(x);
  let sum = 0;
  for (let n = 0, term = x; n < 150; term *= (2 * x * x) / (2 * ++n + 1)) sum += term;
  return (2 / sqrt(Math.PI)) * exp(-x * x) * sum;
}

/** By a continued fraction in the tail, where 1 - erf has no digits left. */
function erfc(x) {
  if (x < 1 || Number.isNaN(x)) return 1 - erf(x);
  if (x > 28) return 0;
  let fraction = x;
  for (let n = 400; n > 0; n--) fraction = x + n / 2 / fraction;
  const high = Math.fround(x);
  return (exp(-high * high) * exp((high - x) * (high + x))) / sqrt(Math.PI) / fraction;
}

const roundToEven = (x) => (abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const power = (x, y) => (x === 1 || (x === -1 && abs(y) === Infinity) ? 1 : x ** y);
const modulo = (x, y) => (x % y !== 0 && x % y < 0 !== y < 0 ? (x % y) + y : x % y);

function wholePower(x, y) {
  if (y === 0) return 1;
  return imul(wholePower(imul(x, x), y >> 1), y % 2 ? x : 1);
}

/**
 * `real`, `whole` and `complex` are the function on each kind of operand. Without `whole`, integers
 * become float32. `result` maps the operands' dtype to the result's, and `attrs` draws attributes,
 * which are the last arguments. `mend` brings the operands within the function's domain.
 */
function mapping(names, real, options = {}) {
  const { whole, complex, result, attrs: drawAttrs, mend, ...accuracy } = options;
  return (g) => {
    const full = g.shape();
    const keys = names.split(' ');
    const operands = keys.map(() =>
      g.array(keys.length > 1 ? g.within(full) : full, {
        ...(isComplex(g.dtype) || g.flag() ? { low: -1, high: 1 } : { low: -5, high: 5 }),
        specials: true,
      }),
    );
    mend?.(...operands);
    const working = whole ? numberOf(g.dtype) : inexactOf(g.dtype);
    const attrs = drawAttrs?.(g) ?? {};
    const valueAt = (index) => {
      const pairs = operands.map((x) => pairAt(x, broadcastOffset(x.shape, index)));
      if (isComplex(working)) return complex(...pairs);
      const numbers = [...pairs.map(([re]) => re), ...Object.values(attrs)];
      return (isWhole(working) ? whole : real)(...numbers.map((x) => rounded(x, working)), working);
    };
    const shape = broadcastShape(...operands.map((x) => x.shape));
    return {
      inputs: Object.fromEntries(keys.map((key, k) => [key, operands[k]])),
      attrs,
      expected: () => tabulate(result?.(g.dtype) ?? working, shape, valueAt),
      ...accuracy,
      ...(isComplex(working) && { ulps: 16, floor: 1 }),
    };
  };
}

const toBool = () => 'bool';
const same = (dtype) => dtype;
const exact = (names, real, more) => mapping(names, real, { whole: real, ...more });
const smooth = (real, complex) => mapping('x', real, { complex, ulps: 6 });
const test = (names, real, complex) => exact(names, real, { complex, result: toBool });
const isEqual = ([a, b], [c, d]) => a === c && b === d;
const magnitude = exact('x', abs, {
  complex: (z) => hypot(...z),
  result: (dtype) => realOf(numberOf(dtype)),
});
const slope = (g) => ({ alpha: g.real(-2, 2) });
const leaky = (x, alpha) => (x < 0 ? x * alpha : x);

export const ELEMENTWISE = {
  Add: exact('a b', (a, b) => a + b, { complex: plus }),
  Sub: exact('a b', (a, b) => a - b, { complex: minus }),
  Multiply: mapping('a b', (a, b) => a * b, { whole: imul, complex: times, result: same }),
  RealDiv: mapping('a b', (a, b) => a / b, { complex: over }),
  FloorDiv: exact('a b', (a, b, dtype) => floor(dtype === 'float32' ? Math.fround(a / b) : a / b)),
  Mod: exact('a b', modulo),
  Pow: mapping('a b', power, {
    whole: wholePower,
    complex: complexPow,
    ulps: 6,
    mend: (_, b) => {
      if (isWhole(b.dtype)) b.re = b.re.map((n) => (n < 0 ? ~n : n));
    },
  }),
  SquaredDifference: mapping('a b', (a, b) => (a - b) ** 2, {
    whole: (a, b) => imul(a - b, a - b),
    complex: (z, w) => hypot(...minus(z, w)) ** 2,
    ulps: 2,
  }),
  Maximum: exact('a b', (a, b) => max(a, b), { result: same, ulps: 0 }),
  Minimum: exact('a b', (a, b) => min(a, b), { result: same, ulps: 0 }),
  BitwiseAnd: exact('a b', (a, b) => a & b),
  Atan2: mapping('a b', Math.atan2, { ulps: 6 }),
  Polar: mapping('abs angle', (r, t) => [r * cos(t), r * sin(t)], { result: complexOf, ulps: 6 }),

  Neg: exact('x', (x) => -x, { complex: negated }),
  Square: mapping('x', (x) => x * x, { whole: (x) => imul(x, x), complex: (z) => times(z, z) }),
  Reciprocal: mapping('x', (x) => 1 / x, { complex: (z) => over(ONE, z) }),
  Abs2: mapping('x', (x) => x * x, {
    whole: (x) => imul(x, x),
    complex: ([a, b]) => a * a + b * b,
    result: (dtype) => realOf(numberOf(dtype)),
  }),
  Abs: magnitude,
  ComplexAbs: magnitude,
  Angle: mapping('x', (x) => Math.atan2(0, x), {
    complex: (z) => complexLog(z)[1],
    result: floatOf,
    ulps: 1,
  }),
  Sign: exact('x', (x) => Math.sign(x) || 0),
  Floor: mapping('x', floor),
  Ceil: mapping('x', Math.ceil),
  Round: exact('x', roundToEven),
  ClipByValue: exact('x', (x, low, high) => min(max(x, low), high), {
    attrs: (g) => ({ clipValueMin: g.real(-3, 0), clipValueMax: g.real(0, 3) }),
  }),

  Exp: smooth(exp, complexExp),
  Expm1: smooth(expm1, (z) => minus(complexExp(z), ONE)),
  Log: smooth(log, complexLog),
  Log1p: smooth(log1p, (z) => complexLog(plus(z, ONE))),
  Log2: smooth(Math.log2, (z) => times(complexLog(z), [Math.LOG2E, 0])),
  Log10: smooth(Math.log10, (z) => times(complexLog(z), [Math.LOG10E, 0])),
  Sqrt: mapping('x', sqrt, { complex: (z) => complexPow(z, [0.5, 0]) }),
  Rsqrt: smooth(
    (x) => 1 / sqrt(x),
    (z) => complexPow(z, [-0.5, 0]),
  ),
  Sin: smooth(sin, complexSin),
  Cos: smooth(cos, complexCos),
  Tan: smooth(Math.tan, (z) => over(complexSin(z), complexCos(z))),
  Asin: smooth(Math.asin),
  Acos: smooth(Math.acos),
  Atan: smooth(Math.atan),
  Sinh: smooth(sinh, complexSinh),
  Cosh: smooth(cosh, complexCosh),
  Tanh: smooth(Math.tanh, (z) => over(complexSinh(z), complexCosh(z))),
  Asinh: smooth(Math.asinh),
  Acosh: smooth(Math.acosh),
  Atanh: smooth(Math.atanh),
  Erf: mapping('x', erf, { ulps: 32 }),
  Erfc: mapping('x', erfc, { ulps: 32 }),

  Equal: test('a b', (a, b) => a === b, isEqual),
  NotEqual: test(
    'a b',
    (a, b) => a !== b,
    (z, w) => !isEqual(z, w),
  ),
  Less: test('a b', (a, b) => a < b),
  LessEqual: test('a b', (a, b) => a <= b),
  Greater: test('a b', (a, b) => a > b),
  GreaterEqual: test('a b', (a, b) => a >= b),
  IsNan: test('x', Number.isNaN, (z) => z.some(Number.isNaN)),
  IsInf: test(
    'x',
    (x) => abs(x) === Infinity,
    (z) => z.map(abs).includes(Infinity),
  ),
  IsFinite: test('x', Number.isFinite, (z) => z.every(Number.isFinite)),
  LogicalNot: test('x', (x) => !x),
  LogicalAnd: test('a b', (a, b) => a && b),
  LogicalOr: test('a b', (a, b) => a || b),
  LogicalXor: test('a b', (a, b) => a !== b),

  Relu: exact('x', (x) => max(x, 0), { ulps: 0 }),
  Relu6: exact('x', (x) => min(max(x, 0), 6), { ulps: 0 }),
  Elu: smooth((x) => (x < 0 ? expm1(x) : x)),
  Selu: smooth((x) => 1.0507009873554805 * (x < 0 ? 1.6732632423543772 * expm1(x) : x)),
  Sigmoid: smooth(
    (x) => 1 / (1 + exp(-x)),
    (z) => over(ONE, plus(ONE, complexExp(negated(z)))),
  ),
  Softplus: smooth((x) => (x > 40 ? x : log1p(exp(x)))),
  Prelu: mapping('x alpha', leaky),
  LeakyRelu: mapping('x', leaky, { attrs: slope }),
  Step: exact('x', (x, alpha) => (x > 0 ? 1 : x <= 0 ? alpha : x), { attrs: slope }),
  EluGrad: mapping('dy y', (dy, y) => (y < 0 ? dy * (y + 1) : dy), { ulps: 2 }),

  AddN(g) {
    const shape = g.shape();
    const terms = listOf(g.integer(2, 5), () => g.array(shape, { specials: NON_FINITE }));
    const { add } = arithmeticOf(g.dtype);
    const sumAt = (_, i) => terms.map((term) => pairAt(term, i)).reduce(add);
    const expected = () => tabulate(numberOf(g.dtype), shape, sumAt);
    return { inputs: terms, expected, ulps: 4, floor: 1 };
  },

  Select(g) {
    const shape = g.shape();
    const condition = g.array(shape, { type: 'bool' });
    const [t, e] = listOf(2, () => g.array(shape, { specials: true }));
    const expected = () => tabulate(g.dtype, shape, (_, i) => pairAt(condition.re[i] ? t : e, i));
    return { inputs: { condition, t, e }, expected };
  },

  FusedBatchNorm(g) {
    const x = g.array(g.shape(1, 5), { specials: NON_FINITE });
    const statistic = (options) =>
      g.array(g.flag() ? x.shape.slice(-1) : g.within(x.shape), options);
    const inputs = { x, mean: statistic(), variance: statistic({ low: 0.25, high: 2 }) };
    for (const key of ['scale', 'offset']) if (g.flag()) inputs[key] = statistic();
    const varianceEpsilon = g.real(0.1, 1);
    const valueAt = (index) => {
      const at = (key) => inputs[key]?.re[broadcastOffset(inputs[key].shape, index)];
      const normal = (at('x') - at('mean')) / sqrt(at('variance') + varianceEpsilon);
      return normal * (at('scale') ?? 1) + (at('offset') ?? 0);
    };
    const expected = () => tabulate(inexactOf(g.dtype), x.shape, valueAt);
    return { inputs, attrs: { varianceEpsilon }, expected, ulps: 8, floor: 1 };
  },
};
