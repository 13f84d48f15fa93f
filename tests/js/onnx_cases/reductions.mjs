import { listOf } from '../support/arrays.mjs';
import { each } from './elementwise.mjs';
import { withLists } from './movement.mjs';

const NUMBERS = ['float32', 'float32', 'float64', 'int32', 'int64'];

const reduction = (operandOf) => (g, op) => {
  g.opset(9, 13, 21);
  const since = op === 'ReduceSum' ? 13 : 18;
  // onnxruntime does not resolve the negative axes of an empty tensor.
  const shape = g.version < 11 ? g.shape(1, 3) : g.filledShape(1, 3);
  const noop = g.version >= since ? g.flag() : undefined;
  const axes = g.chance(0.75) ? g.axes(shape.length) : undefined;
  const attributes = { keepdims: g.flag(), noop_with_empty_axes: noop };
  return withLists(g, op, operandOf(g, shape), since, { axes }, attributes);
};

const filled = (shape) => shape.map((n) => n || 1);
const epsilonOf = (g) => g.maybe(() => g.real(0.01, 0.1));

function layerNormalization(g, op) {
  g.opset(op === 'RMSNormalization' ? 23 : 17);
  const shape = g.filledShape(1);
  const axis = g.axis(shape.length);
  const isCentred = op === 'LayerNormalization';
  const [scale, bias] = listOf(2, () => g.operand(shape.slice(axis)));
  const inputs = [g.operand(shape), scale, isCentred ? g.maybe(() => bias) : undefined];
  return g.op(op, inputs, { axis, epsilon: g.real(0.01, 0.1) }, isCentred ? g.pick([1, 3]) : 1);
}

function skipNormalization(g, op) {
  const shape = g.filledShape(3, 3);
  const vector = () => g.operand(shape.slice(-1));
  const optional = listOf(op.includes('Simplified') ? 1 : 2, () => g.maybe(vector));
  const skip = g.operand(g.pick([shape, shape.slice(1)]));
  const [y, , , sum] = g.op(
    op,
    [g.operand(shape), skip, vector(), ...optional],
    { epsilon: 0.05 },
    4,
  );
  return [y, sum];
}

export const REDUCTIONS = {
  ...each(
    'ReduceSum ReduceSumSquare ReduceL1',
    reduction((g, shape) => g.operand(shape, g.pick(NUMBERS))),
  ),
  ...each(
    'ReduceMax ReduceMin ReduceMean ReduceL2',
    reduction((g, shape) => g.operand(filled(shape), g.pick(NUMBERS))),
  ),
  ReduceProd: reduction((g, shape) =>
    g.operand(shape, g.pick(NUMBERS), () => g.pick([-1, -1, -1, 1, 1, 1, 1, 1, 1, 1, 1, 2])),
  ),
  ReduceLogSum: reduction((g, shape) => g.within(shape, 0.1, 3)),
  ReduceLogSumExp: reduction((g, shape) => g.within(shape, -200, 200)),
  CumSum(g, op) {
    const shape = g.shape(1);
    const inputs = [g.operand(shape, g.pick(NUMBERS)), g.scalar('int32', g.axis(shape.length))];
    return g.op(op, inputs, { exclusive: g.flag(), reverse: g.flag() });
  },
  ...each('ArgMax ArgMin', (g, op) => {
    const shape = g.filledShape(1);
    const attributes = {
      axis: g.axis(shape.length),
      keepdims: g.flag(),
      select_last_index: g.flag(),
    };
    return g.op(op, [g.coarse(shape, g.pick(['float32', 'int32']))], attributes);
  }),
  TopK(g, op) {
    g.opset(9, 21, 21);
    const shape = g.filledShape(1);
    const axis = g.axis(shape.length);
    const k = g.integer(0, shape.at(axis));
    if (g.version < 10) return g.op(op, [g.coarse(shape)], { axis, k: k || 1 }, 2);
    return g.op(
      op,
      [g.coarse(shape, g.pick(NUMBERS)), g.ints([k])],
      { axis, largest: g.flag() },
      2,
    );
  },
  NonZero: (g, op) =>
    g.op(op, [g.operand(g.shape(1), g.pick(['float32', 'int64', 'bool']), g.flag)]),
  NonMaxSuppression(g, op) {
    const [images, classes, count] = [g.integer(1, 2), g.integer(1, 3), g.integer(1, 12)];
    const limits = [
      g.ints([g.integer(0, 14)]),
      ...listOf(2, () => g.maybe(() => g.fixed('float32', [g.real(0, 0.6)]))),
    ];
    const inputs = [
      g.within([images, count, 4], 0.1, 2),
      g.within([images, classes, count], 0, 1),
      ...limits,
    ];
    return g.op(op, inputs, { center_point_box: g.flag() });
  },
  ...each('Softmax LogSoftmax', (g, op) => {
    g.opset(9, 11, 21);
    const shape = g.shape(2);
    return g.op(op, [g.within(shape, -30, 30)], { axis: g.maybe(() => g.axis(shape.length)) });
  }),
  ...each('LayerNormalization RMSNormalization SimplifiedLayerNormalization', layerNormalization),
  ...each(
    'com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization',
    skipNormalization,
  ),
  BatchNormalization(g, op) {
    g.opset(7, 9, 21);
    const shape = g.filledShape(2, 5);
    const vectors = [...listOf(3, () => g.operand([shape[1]])), g.within([shape[1]], 0.1, 2)];
    return g.op(op, [g.operand(shape), ...vectors], { epsilon: epsilonOf(g) });
  },
  InstanceNormalization(g, op) {
    const shape = g.filledShape(3, 5);
    return g.op(op, [g.operand(shape), ...listOf(2, () => g.operand([shape[1]]))], {
      epsilon: 0.05,
    });
  },
  GroupNormalization(g, op) {
    const [shape, groups] = [g.filledShape(3), g.integer(1, 3)];
    const channels = shape[1] * groups;
    const inputs = [g.operand(shape.with(1, channels)), ...listOf(2, () => g.operand([channels]))];
    return g.op(op, inputs, { num_groups: groups, epsilon: 0.05 });
  },
  LpNormalization(g, op) {
    const shape = g.filledShape(1);
    return g.op(op, [g.coarse(shape)], { axis: g.axis(shape.length), p: g.integer(1, 2) });
  },
  LRN: (g, op) =>
    g.op(op, [g.operand(g.filledShape(4))], {
      size: g.pick([1, 3, 5, 13]),
      alpha: g.real(0.1, 1),
      beta: g.maybe(() => g.real(0.2, 1)),
      bias: g.maybe(() => g.real(0.5, 2)),
    }),
  ...each('GlobalMaxPool GlobalAveragePool', (g, op) => g.op(op, [g.operand(g.filledShape(3, 5))])),
};
