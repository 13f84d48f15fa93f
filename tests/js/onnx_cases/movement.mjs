import { listOf, range, sizeOf, sumOf } from '../support/arrays.mjs';
import { array, codeOf, INT64_MAX } from '../support/onnx_models.mjs';
import { each } from './elementwise.mjs';

const TYPES = ['float32', 'float32', 'float64', 'int32', 'int64', 'bool', 'uint8'];
const NUMBERS = ['float32', 'float64', 'int32', 'int64'];

const any = (g, shape) => g.operand(shape, g.pick(TYPES));

/** Before the opset `since`, the lists are attributes. */
export function withLists(g, op, x, since, lists, attributes = {}, count = undefined) {
  if (g.version < since) return g.op(op, [x], { ...attributes, ...lists }, count);
  return g.op(op, [x, ...Object.values(lists).map(g.ints)], attributes, count);
}

const indexInto = (g, length) => g.integer(g.version < 11 ? 0 : -length, length - 1);

function pad(g, op) {
  const isOld = g.opset(9, 13, 21, 21) < 11;
  const mode = g.pick(['constant', 'reflect', 'edge', ...(g.version > 18 ? ['wrap'] : [])]);
  const shape = mode === 'constant' ? g.shape(1) : g.filledShape(1);
  const axes = g.version > 18 ? g.maybe(() => g.axes(shape.length)) : undefined;
  const lengths = axes?.map((axis) => shape.at(axis)) ?? shape;
  // onnxruntime cannot reflect or wrap more than once, so a test of its own covers that.
  const repeats = mode === 'reflect' || mode === 'wrap';
  const amount = (n) => (repeats ? g.integer(0, n - 1) : g.integer(n > 2 ? -1 : 0, g.pick([2, 7])));
  const pads = [...lengths, ...lengths].map(amount);
  if (isOld) return g.op(op, [g.operand(shape)], { mode, pads, value: g.maybe(() => 1.5) });
  const type = g.pick(NUMBERS);
  const value = g.maybe(() => g.operand([], type));
  return g.op(op, [g.operand(shape, type), g.ints(pads), value, g.ints(axes)], { mode });
}

function scatterElements(g, op) {
  g.opset(op === 'Scatter' ? 9 : 21);
  const [shape, type] = [g.filledShape(1), g.pick(NUMBERS)];
  const axis = g.axis(shape.length);
  const reduction = op === 'Scatter' ? undefined : g.pick(['none', 'add', 'mul', 'max', 'min']);
  // Without a reduction, no element may be written twice.
  const count = (reduction ?? 'none') === 'none' ? 1 : g.integer(1, 4);
  const own = shape.map((n) => g.integer(1, n)).with(axis, count);
  const indices = g.operand(own, g.pick(['int32', 'int64']), () => indexInto(g, shape.at(axis)));
  return g.op(op, [g.operand(shape, type), indices, g.operand(own, type)], { axis, reduction });
}

export const MOVEMENT = {
  ...each('Identity Size', (g, op) => g.op(op, [any(g, g.shape())])),
  Shape: (g, op) =>
    g.op(op, [any(g, g.shape())], {
      start: g.maybe(() => g.integer(-5, 2)),
      end: g.maybe(() => g.pick([-1, 3, 9])),
    }),
  Reshape(g, op) {
    const shape = g.shape(1);
    const target = g.shuffled([...shape, 1]);
    if (g.chance()) target.splice(0, 2, target[0] * target[1]);
    if (shape.includes(0)) return g.op(op, [any(g, shape), g.ints(target)], { allowzero: 1 });
    const copied = target.map((n, axis) => (n === shape[axis] ? 0 : n));
    return g.op(op, [any(g, shape), g.ints(copied.with(g.axis(target.length), -1))]);
  },
  Flatten(g, op) {
    const shape = g.shape(1);
    return g.op(op, [any(g, shape)], { axis: g.integer(-shape.length, shape.length) });
  },
  Squeeze(g, op) {
    g.opset(9, 11, 21);
    const shape = g.shape(1);
    const axes = g.axes(shape.length);
    const x = any(
      g,
      axes.reduce((own, axis) => own.with(axis, 1), shape),
    );
    return withLists(g, op, x, 13, { axes: g.maybe(() => axes) });
  },
  Unsqueeze(g, op) {
    g.opset(9, 11, 21);
    const [shape, count] = [g.shape(), g.integer(1, 2)];
    return withLists(g, op, any(g, shape), 13, { axes: g.axes(shape.length + count, count) });
  },
  Transpose(g, op) {
    const shape = g.shape(1, 5);
    return g.op(op, [any(g, shape)], { perm: g.maybe(() => g.shuffled(range(shape.length))) });
  },
  DepthToSpace(g, op) {
    const [[batch, channels, ...sides], blocksize] = [g.filledShape(4), g.integer(1, 3)];
    const x = g.operand([batch, channels * blocksize ** 2, ...sides]);
    return g.op(op, [x], { blocksize, mode: g.pick(['DCR', 'CRD']) });
  },
  SpaceToDepth(g, op) {
    const blocksize = g.integer(1, 3);
    const shape = g.filledShape(4).map((n, axis) => (axis < 2 ? n : n * blocksize));
    return g.op(op, [g.operand(shape)], { blocksize });
  },
  Dropout(g, op) {
    if (g.opset(9, 21) < 12) return g.op(op, [g.operand(g.shape())], { ratio: 0.3 });
    const inputs = [
      g.operand(g.shape()),
      g.scalar('float32', 0.3),
      g.maybe(() => g.scalar('bool', 0)),
    ];
    return g.op(op, inputs, {}, g.integer(1, 2));
  },
  Concat(g, op) {
    const [shape, type] = [g.shape(1), g.pick(TYPES)];
    const axis = g.axis(shape.length);
    const parts = listOf(g.integer(1, 4), () => g.operand(shape.with(axis, g.integer(0, 3)), type));
    return g.op(op, parts, { axis });
  },
  Tile(g, op) {
    const shape = g.shape(1);
    return g.op(op, [any(g, shape), g.ints(shape.map(() => g.pick([0, 1, 1, 1, 2, 2, 3])))]);
  },
  Expand(g, op) {
    const shape = g.filledShape(1);
    return g.op(op, [any(g, g.broadcastable(shape)), g.ints(g.broadcastable(shape))]);
  },
  Slice(g, op) {
    g.opset(9, 11, 21, 21);
    const shape = g.shape(1);
    const axes = g.axes(shape.length);
    const steps =
      g.version > 9 ? g.maybe(() => axes.map(() => g.pick([1, 2, 3, -1, -2]))) : undefined;
    const near = () => g.integer(-6, 6);
    const far = (_, at) => (steps?.[at] < 0 ? -INT64_MAX : INT64_MAX);
    const ends = axes.map((axis, at) => g.pick([near(), far(axis, at)]));
    const lists = { starts: axes.map(() => g.pick([0, 1, -1, near()])), ends, axes };
    if (g.version < 10) return g.op(op, [any(g, shape)], lists);
    const inputs = [g.ints(lists.starts), g.constant('int64', ends), g.ints(axes), g.ints(steps)];
    return g.op(op, [any(g, shape), ...inputs]);
  },
  Split(g, op) {
    g.opset(9, 11, 13, 21);
    const [shape, count] = [g.shape(1), g.integer(1, 3)];
    const [axis, split] = [
      g.axis(shape.length),
      g.maybe(() => listOf(count, () => g.integer(0, 3))),
    ];
    const isUneven = !split && g.version >= 18;
    const length = split ? sumOf(split) : 3 * count - (isUneven ? g.flag() : 0);
    const attributes = { axis, num_outputs: isUneven ? count : undefined };
    return withLists(g, op, any(g, shape.with(axis, length)), 13, { split }, attributes, count);
  },
  Pad: pad,
  Gather(g, op) {
    const shape = g.filledShape(1);
    const axis = g.axis(shape.length);
    const indices = g.operand(g.shape(0, 2), g.pick(['int32', 'int64']), () =>
      indexInto(g, shape.at(axis)),
    );
    return g.op(op, [any(g, shape), indices], { axis });
  },
  GatherElements(g, op) {
    const shape = g.filledShape(1);
    const axis = g.axis(shape.length);
    const own = shape.map((n) => g.integer(1, n)).with(axis, g.integer(0, 6));
    return g.op(op, [any(g, shape), g.operand(own, 'int64', () => indexInto(g, shape.at(axis)))], {
      axis,
    });
  },
  GatherND(g, op) {
    const shape = g.filledShape(1);
    const batch = g.integer(0, shape.length - 1);
    const indexed = shape.slice(batch, g.integer(batch + 1, shape.length));
    const grid = [...shape.slice(0, batch), ...g.filledShape(0, 2)];
    const tuples = () => listOf(sizeOf(grid), () => indexed.map((n) => indexInto(g, n))).flat();
    const indices = g.feed('int64', [...grid, indexed.length], tuples);
    return g.op(op, [any(g, shape), indices], { batch_dims: batch });
  },
  ...each('Scatter ScatterElements', scatterElements),
  ScatterND(g, op) {
    const [shape, type] = [g.filledShape(1), g.pick(NUMBERS)];
    const indexed = shape.slice(0, g.integer(1, shape.length));
    const reduction = g.pick(['none', 'add', 'mul', 'max', 'min']);
    const count = g.integer(1, reduction === 'none' ? shape[0] : 4);
    const tupleAt = (row) =>
      indexed.map((n, axis) => (axis === 0 && reduction === 'none' ? row : indexInto(g, n)));
    const indices = g.feed('int64', [count, indexed.length], () => listOf(count, tupleAt).flat());
    const updates = g.operand([count, ...shape.slice(indexed.length)], type);
    return g.op(op, [g.operand(shape, type), indices, updates], { reduction });
  },
  ConstantOfShape: (g, op) =>
    g.op(op, [g.ints(g.shape())], { value: g.maybe(() => array(g.pick(TYPES), [1])) }),
  Range(g, op) {
    const type = g.pick(NUMBERS);
    const step = g.pick([1, 3, -2]) / (type.includes('int') ? 1 : 4);
    const start = g.integer(-9, 9);
    const limit = start + Math.sign(step) * g.pick([-2, 5, 7, 200]);
    return g.op(
      op,
      [start, limit, step].map((value) => g.scalar(type, value)),
    );
  },
  EyeLike: (g, op) =>
    g.op(op, [g.operand(g.filledShape(2, 2), g.pick(NUMBERS))], {
      k: g.integer(-3, 3),
      dtype: g.maybe(() => codeOf(g.pick(NUMBERS))),
    }),
  Trilu(g, op) {
    const k = g.maybe(() => g.operand([], 'int64', () => g.integer(-4, 4)));
    return g.op(op, [g.operand(g.shape(2), g.pick(['float32', 'int64', 'bool'])), k], {
      upper: g.flag(),
    });
  },
  OneHot(g, op) {
    const [shape, depth, type] = [
      g.filledShape(1, 3),
      g.integer(1, 5),
      g.pick(['float32', 'int64']),
    ];
    const indices = g.operand(shape, 'int64', () => g.integer(-depth - 1, depth));
    return g.op(op, [indices, g.scalar('int64', depth), g.operand([2], type)], {
      axis: g.axis(shape.length + 1),
    });
  },
};
