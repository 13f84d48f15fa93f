import { listOf } from '../support/arrays.mjs';
import { codeOf } from '../support/onnx_models.mjs';

const FLOATS = ['float32', 'float32', 'float64'];
const NUMBERS = [...FLOATS, 'int32', 'int64'];
const TYPES = [...NUMBERS, 'bool', 'int8', 'uint8', 'int16', 'uint16', 'uint32'];

export const each = (names, make) => Object.fromEntries(names.split(' ').map((op) => [op, make]));

const unary = (types) => (g, op) => g.op(op, [g.operand(g.shape(), g.pick(types))]);
const between = (low, high) => (g, op) => g.op(op, [g.within(g.shape(), low, high)]);

const withParameters =
  (...names) =>
  (g, op) => {
    g.opset(op === 'Swish' ? 24 : 21);
    const attributes = names.map((name) => [name, g.maybe(() => g.real(0.1, 2))]);
    return g.op(op, [g.operand(g.shape())], Object.fromEntries(attributes));
  };

function shapesOf(g, count) {
  const shape = g.shape();
  return listOf(count, () => g.broadcastable(shape));
}

const binary = (types) => (g, op) => {
  const type = g.pick(types);
  return g.op(
    op,
    shapesOf(g, 2).map((shape) => g.operand(shape, type)),
  );
};

const variadic = (types) => (g, op) => {
  const type = g.pick(types);
  return g.op(
    op,
    shapesOf(g, g.integer(1, 3)).map((shape) => g.operand(shape, type)),
  );
};

function division(g, op) {
  const [type, [a, b]] = [g.pick(NUMBERS), shapesOf(g, 2)];
  const divisor = g.operand(b, type, () => g.pick([-4, -3, -1, 2, 3, 7]));
  const fmod = op === 'Mod' ? Number(FLOATS.includes(type) || g.chance()) : undefined;
  return g.op(op, [g.operand(a, type), divisor], { fmod });
}

const special = (g) =>
  g.operand(g.shape(), 'float32', () => g.pick([0, 1, NaN, Infinity, -Infinity]));

const source = (g, type = g.pick(TYPES)) =>
  g.operand(g.shape(), type, type.startsWith('float') ? () => g.integer(0, 12) / 4 : undefined);

export const ELEMENTWISE = {
  ...each('Asinh Atan Ceil Cos Cosh Erf Exp Floor Sin Sinh', unary(['float32'])),
  ...each('Relu Sigmoid Tanh', unary(FLOATS)),
  ...each('Softplus Softsign HardSwish Mish com.microsoft.Gelu', between(-8, 8)),
  ...each('Acos Asin Atanh Tan', between(-0.99, 0.99)),
  ...each('Acosh Log Reciprocal Sqrt', between(1, 9)),
  ...each('Abs Neg Sign', unary([...NUMBERS, 'int8'])),
  Round: (g, op) => g.op(op, [g.operand(g.shape(), 'float32', () => g.integer(-20, 20) / 4)]),
  ...each(
    'Swish Elu LeakyRelu ThresholdedRelu Celu com.microsoft.QuickGelu',
    withParameters('alpha'),
  ),
  HardSigmoid: withParameters('alpha', 'beta'),
  Selu: withParameters('alpha', 'gamma'),
  Gelu: (g, op) => g.op(op, [g.operand(g.shape())], { approximate: g.pick(['none', 'tanh']) }),
  ...each('com.microsoft.BiasGelu com.microsoft.FastGelu', (g, op) => {
    const shape = g.filledShape(1);
    const hasBias = op.includes('Bias') || g.chance();
    return g.op(op, [g.operand(shape), hasBias ? g.operand(shape.slice(-1)) : undefined]);
  }),
  PRelu(g, op) {
    const shape = g.shape();
    return g.op(op, [g.operand(shape), g.operand(g.broadcastable(shape))]);
  },
  ...each('Add Sub Mul', binary(NUMBERS)),
  ...each('Div Mod', division),
  Pow(g, op) {
    const [[a, b], type] = [shapesOf(g, 2), g.pick(NUMBERS)];
    if (g.chance(0.3)) return g.op(op, [g.within(a, 0.1, 3), g.operand(b)]);
    return g.op(op, [g.operand(a, type), g.coarse(b, g.pick(NUMBERS))]);
  },
  ...each('Sum Mean', variadic(['float32'])),
  ...each('Max Min', variadic(NUMBERS)),
  Clip(g, op) {
    if (g.opset(9, 13, 21) < 11)
      return g.op(op, [g.operand(g.shape())], {
        min: g.maybe(() => -0.5),
        max: g.maybe(() => 0.7),
      });
    const type = g.pick([...FLOATS, 'int64', 'int8']);
    return g.op(op, [
      g.operand(g.shape(), type),
      ...listOf(2, () => g.maybe(() => g.operand([], type))),
    ]);
  },
  Cast: (g, op) => g.op(op, [source(g)], { to: codeOf(g.pick(TYPES)) }),
  CastLike: (g, op) => g.op(op, [source(g), source(g)]),
  ...each('Equal Less LessOrEqual Greater GreaterOrEqual', (g, op) => {
    const type = g.pick(NUMBERS);
    return g.op(
      op,
      shapesOf(g, 2).map((shape) => g.coarse(shape, type)),
    );
  }),
  ...each('And Or Xor', binary(['bool'])),
  Not: unary(['bool']),
  IsNaN: (g, op) => g.op(op, [special(g)]),
  IsInf: (g, op) =>
    g.op(op, [special(g)], { detect_negative: g.flag(), detect_positive: g.flag() }),
  Where(g, op) {
    const [[mask, ...shapes], type] = [
      shapesOf(g, 3),
      g.pick(['float32', 'int32', 'int64', 'uint8']),
    ];
    return g.op(op, [g.operand(mask, 'bool'), ...shapes.map((shape) => g.operand(shape, type))]);
  },
};
