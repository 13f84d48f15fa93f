// Random chains of ops, along which the order of a value's axes in memory keeps changing.
import { listOf, range } from '../support/arrays.mjs';

/** Each takes a value, its shape and one of its axes, and gives the next value and its shape. */
const STEPS = [
  (g, x, shape) => {
    const perm = g.shuffled(range(shape.length));
    return [g.op('Transpose', [x], { perm }), perm.map((axis) => shape[axis])];
  },
  (g, x, shape, axis) => {
    const factor = [3, 2, 1].find((each) => shape[axis] % each === 0);
    const target = shape.toSpliced(axis, 1, shape[axis] / factor, factor);
    return [g.op('Reshape', [x, g.ints(target)]), target];
  },
  // Joins two axes, with a shape that the model computes as exporters do.
  (g, x, shape, axis) => {
    if (axis === 0) return [x, shape];
    const lengthAt = (at) => g.op('Gather', [g.op('Shape', [x]), g.ints([at])]);
    const lengths = listOf(shape.length, lengthAt);
    const joined = lengths.toSpliced(axis - 1, 2, g.op('Mul', lengths.slice(axis - 1, axis + 1)));
    const target = shape.toSpliced(axis - 1, 2, shape[axis - 1] * shape[axis]);
    return [g.op('Reshape', [x, g.op('Concat', joined, { axis: 0 })]), target];
  },
  (g, x, shape) => [
    g.op(g.pick(['Add', 'Mul', 'Max']), g.shuffled([x, g.operand(g.broadcastable(shape))])),
    shape,
  ],
  (g, x, shape) => [g.op('Sub', [g.op(g.pick(['Tanh', 'Relu', 'Identity']), [x]), x]), shape],
  (g, x, shape, axis) => [g.op('Softmax', [x], { axis }), shape],
  (g, x, shape, axis) => [g.op('ReduceMean', [x, g.ints([axis])]), shape.with(axis, 1)],
  (g, x, shape, axis) => [
    g.op('Concat', g.shuffled([x, g.operand(shape.with(axis, 2))]), { axis }),
    shape.with(axis, shape[axis] + 2),
  ],
  (g, x, shape, axis) => [
    g.op('Slice', [x, ...[-1, -9999, axis, -2].map((value) => g.ints([value]))]),
    shape.with(axis, Math.ceil(shape[axis] / 2)),
  ],
  (g, x, shape, axis) => [
    g.op('Pad', [x, g.ints([1, 2]), undefined, g.ints([axis])], {
      mode: g.pick(['constant', 'edge']),
    }),
    shape.with(axis, shape[axis] + 3),
  ],
  (g, x, shape, axis) => [g.op('Gather', [x, g.ints([-1, 0, 0])], { axis }), shape.with(axis, 3)],
  (g, x, shape) => [g.op('MatMul', [x, g.within([shape.at(-1), 4], -0.5, 0.5)]), shape.with(-1, 4)],
  (g, x, shape) => {
    if (shape.length < 3 || shape.length > 5) return [x, shape];
    const filter = g.within([6, shape[1], ...shape.slice(2).fill(2)], -0.3, 0.3);
    return [
      g.op('Conv', [x, filter, g.operand([6])], { auto_pad: 'SAME_UPPER' }),
      shape.with(1, 6),
    ];
  },
];

export function chain(g) {
  g.closeness = { tolerance: 1e-4 };
  let shape = g.filledShape(2);
  let x = g.feed('float32', shape);
  const outputs = new Set();
  for (let count = g.integer(3, 9); count > 0 && shape.length < 6; count--) {
    [x, shape] = g.pick(STEPS)(g, x, shape, g.integer(0, shape.length - 1));
    if (g.chance(0.2)) outputs.add(x);
  }
  return [...outputs, g.op('Neg', [x])];
}
