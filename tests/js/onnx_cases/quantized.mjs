import { listOf } from '../support/arrays.mjs';
import { each } from './elementwise.mjs';
import { convolutionOf } from './layers.mjs';

const BYTES = ['uint8', 'int8'];

const scaleOf = (g, shape = []) => g.within(shape, 0.005, 0.02);

/** For the whole tensor, each slice or each block. */
function linear(g, op) {
  const [shape, type] = [g.filledShape(1), g.pick([...BYTES, 'int16', 'uint16'])];
  const axis = g.axis(shape.length);
  const block_size = op.includes('.') || g.chance(0.6) ? undefined : g.integer(2, 3);
  const own = block_size
    ? shape.with(axis, Math.ceil(shape.at(axis) / block_size))
    : g.pick([[], [shape.at(axis)]]);
  const isToLevels = !op.includes('Dequantize');
  // With these scales and values, there are exact halves, and values out of range.
  const scale = g.operand(own, 'float32', () => g.pick([1 / 64, 0.25, 0.5]));
  const x = isToLevels
    ? g.operand(shape, 'float32', () => g.integer(-40, 40) / 8)
    : g.operand(shape, type);
  return g.op(op, [x, scale, g.maybe(() => g.operand(own, type))], { axis, block_size });
}

/** The operands of a product, and the shape of the right one's scales. */
function factorsOf(g, leftType) {
  const [[m, k, n], type] = [g.filledShape(3, 3), g.pick(BYTES)];
  const own = g.pick([[], [n]]);
  const a = g.operand([...g.filledShape(0, 1), m, k], leftType);
  return { a, b: g.operand([k, n], type), bScale: scaleOf(g, own), bZero: g.operand(own, type), n };
}

/** A value that is nearly halfway between two levels may round to either. */
const requantized = (g, type) => {
  g.closeness = { levels: 1 };
  return [g.within([], 0.03, 0.1), g.operand([], type)];
};

export const QUANTIZED = {
  ...each(
    'QuantizeLinear DequantizeLinear com.microsoft.QuantizeLinear com.microsoft.DequantizeLinear',
    linear,
  ),
  DynamicQuantizeLinear: (g, op) =>
    g.op(
      op,
      [
        g.within(
          g.filledShape(1),
          ...g.pick([
            [-2, 3],
            [1, 2],
            [-2, -1],
            [0, 0],
          ]),
        ),
      ],
      {},
      3,
    ),
  MatMulInteger(g, op) {
    const { a, b, bZero } = factorsOf(g, 'uint8');
    return g.op(op, [a, b, g.maybe(() => g.operand([], 'uint8')), g.maybe(() => bZero)]);
  },
  QLinearMatMul(g, op) {
    const { a, b, bScale, bZero } = factorsOf(g, 'uint8');
    return g.op(op, [
      a,
      scaleOf(g),
      g.operand([], 'uint8'),
      b,
      bScale,
      bZero,
      ...requantized(g, 'uint8'),
    ]);
  },
  'com.microsoft.MatMulIntegerToFloat'(g, op) {
    const { a, b, bScale, bZero, n } = factorsOf(g, 'uint8');
    const optional = [g.operand([], 'uint8'), bZero, g.operand([n])].map((x) => g.maybe(() => x));
    return g.op(op, [a, b, scaleOf(g), bScale, ...optional]);
  },
  'com.microsoft.DynamicQuantizeMatMul'(g, op) {
    const { a, b, bScale, bZero, n } = factorsOf(g, 'float32');
    return g.op(op, [a, b, bScale, g.maybe(() => bZero), g.maybe(() => g.operand([n]))]);
  },
  ConvInteger(g, op) {
    const [x, w, attributes] = convolutionOf(g);
    const zeros = listOf(2, () => g.maybe(() => g.operand([], 'uint8')));
    return g.op(op, [g.operand(x, 'uint8'), g.operand(w, 'uint8'), ...zeros], attributes);
  },
  QLinearConv(g, op) {
    const [[x, w, attributes], type] = [convolutionOf(g), g.pick(BYTES)];
    const input = [g.operand(x, 'uint8'), scaleOf(g), g.operand([], 'uint8')];
    const filter = [g.operand(w, type), scaleOf(g, g.pick([[], [w[0]]])), g.operand([], type)];
    const bias = g.maybe(() => g.operand([w[0]], 'int32', () => g.integer(-5000, 5000)));
    return g.op(op, [...input, ...filter, ...requantized(g, 'uint8'), bias], attributes);
  },
  'com.microsoft.DynamicQuantizeLSTM'(g, op) {
    // The state is quantised at each step, and a level more or less moves the result this much.
    g.closeness = { tolerance: 5e-3 };
    const direction = g.pick(['forward', 'reverse', 'bidirectional']);
    const [[times, batch, depth, units], count] = [
      g.filledShape(4),
      direction === 'bidirectional' ? 2 : 1,
    ];
    const own = g.pick([[count], [count, 4 * units]]);
    const weights = [depth, units].map((rows) => g.operand([count, rows, 4 * units], 'int8'));
    const states = listOf(2, () => g.maybe(() => g.within([count, batch, units], -1, 1)));
    const levels = listOf(2, () => [
      g.within(own, 0.002, 0.005),
      g.operand(own, 'int8', () => 0),
    ]).flat();
    const bias = g.maybe(() => g.operand([count, 8 * units]));
    const inputs = [
      g.operand([times, batch, depth]),
      ...weights,
      bias,
      undefined,
      ...states,
      undefined,
      ...levels,
    ];
    return g.op(op, inputs, { direction, hidden_size: units }, 3);
  },
};
