// Random functions of tensors, for comparing a compiled function with the function itself.
import { listOf, sizeOf } from './arrays.mjs';
import { ag, tf } from './backend.mjs';

const SPECIAL = [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, -0, 0];
const DTYPES = ['float32', 'int32', 'bool', 'float64', 'complex64', 'complex128'];

/** Tenths, which round, and among which is now and then a special value. */
export function randomTensor(random, shape, dtype, specialShare = 0) {
  const draw = () =>
    random.unit() < specialShare ? random.pick(SPECIAL) : random.integer(-15, 15) / 10;
  const count = sizeOf(shape) * (dtype.startsWith('complex') ? 2 : 1);
  if (dtype === 'int32' || dtype === 'bool') {
    const least = dtype === 'bool' ? 0 : -5;
    return ag.tensor(
      listOf(count, () => random.integer(least, least ? 5 : 1)),
      shape,
      dtype,
    );
  }
  return ag.tensor(Float64Array.from({ length: count }, draw), shape, dtype);
}

/** A step is made by `(draws, x) => (x, other, scan) => tensor`. `other` is a random earlier value. */
const plain = (...ops) => ops.map((op) => () => (x, other) => op(x, other));
const unary = (...ops) => ops.map((op) => () => (x) => op(x));

const withConstant = (op) => (draws, x) => {
  const constant = draws.constant(draws.broadcastable(x.shape));
  return draws.random.unit() < 0.7 ? (a) => op(a, constant) : (a) => op(constant, a);
};

const withAxis = (op) => (draws, x) => {
  const axis = draws.random.integer(0, Math.max(x.rank - 1, 0));
  const flag = draws.random.unit() < 0.5;
  return (a, b) => op(a, axis, flag, b);
};

const windowed = (op, outputs) => (draws, x) => {
  const { pick } = draws.random;
  const side = pick([1, 2, 3]);
  const filter = draws.constant([side, side, x.shape.at(-1) ?? 1, pick(outputs)]);
  const [stride, pad] = [pick([1, 1, 2]), pick(['same', 'valid'])];
  return (a) => op(a, filter, stride, pad);
};

const SIMPLE = [
  ...plain(ag.add, ag.add, ag.sub, ag.mul, tf.maximum, tf.minimum, ag.complex),
  ...[ag.add, ag.sub, ag.mul, tf.prelu].map(withConstant),
  ...unary(tf.relu, tf.relu6, tf.elu, tf.sigmoid, tf.neg, ag.abs, ag.real, ag.imag, ag.conj),
  ...unary(tf.leakyRelu, tf.transpose, tf.clone, tf.zerosLike),
  ...unary(
    (x) => tf.clipByValue(x, -1, 0.5),
    (x) => tf.reshape(x, [-1, x.shape[0]]),
  ),
  ...unary(
    (x) => tf.maxPool(ag.cast(x, 'float32'), 2, 1, 'same'),
    (x) => ag.mul(x, 0.5),
  ),
  ...unary((x) =>
    tf.pad(
      x,
      x.shape.map((_, axis) => (axis % 3 ? [1, axis - 1] : [0, 0])),
    ),
  ),
  withAxis((x, axis) => tf.reverse(x, axis)),
  withAxis((x, axis, _, other) => tf.concat([x, other], axis)),
  withAxis((x, axis, isLast) => tf.unstack(x, axis).at(isLast ? -1 : 0)),
  withAxis((x, axis) => tf.gather(x, [0, 0], axis)),
  withAxis((x, axis, keepDims) => tf.max(x, axis, keepDims)),
];

const shuffled = (random, list) =>
  list
    .map((item) => [random.unit(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

/** These become views, or are assembled from views. */
const MOVING = [
  ...listOf(3, () => ({ random }, x) => {
    const order = shuffled(random, [...x.shape.keys()]);
    return (a) => tf.transpose(a, order);
  }),
  ({ random }, x) => {
    const begin = x.shape.map((n) => random.pick([0, random.integer(0, Math.max(n - 1, 0))]));
    const size = x.shape.map((n, axis) => random.pick([-1, random.integer(0, n - begin[axis])]));
    return (a) => tf.slice(a, begin, size);
  },
  ({ random }, x) => {
    const steps = x.shape.map(() => random.pick([1, 1, 2, -1, -2]));
    const [zeros, all] = [steps.map(() => 0), 2 ** x.rank - 1];
    return (a) => tf.stridedSlice(a, zeros, zeros, steps, all, all);
  },
  ({ random }, x) => {
    const shape = shuffled(random, x.shape);
    return (a) => tf.reshape(a, shape);
  },
  ({ random }, x) => {
    const repeats = x.shape.map(() => random.pick([1, 1, 2]));
    return (a) => tf.tile(a, repeats);
  },
  ({ random }, x) => {
    const margins = x.shape.map((n) => listOf(2, () => random.integer(0, Math.min(n, 2))));
    return (a) => tf.mirrorPad(a, margins, 'symmetric');
  },
  withAxis((x, axis) => ag.mul(...tf.split(x, 2, axis))),
  withAxis((x, axis, _, other) => tf.stack([tf.neg(x), other], axis)),
  withAxis((x, axis) => tf.concat([ag.mul(x, x), x, tf.neg(x)], axis)),
  ...unary((x) => ag.frame(x, { frameLength: 2, frameStep: 1 })),
];

/** A step that runs on the tensors with their channels first. */
const channelsFirst = (draws, x) => {
  const [forth, back] = [
    [0, 3, 1, 2],
    [0, 2, 3, 1],
  ];
  const turn = (a) => (a.rank === 4 ? tf.transpose(a, forth) : a);
  const op = draws.random.pick(SIMPLE)(draws, turn(x));
  return (a, b) => tf.transpose(op(turn(a), turn(b)), back);
};

/** What scan must equal. It is a parameter, because a function's own scan is a program too. */
export function plainScan(step, carry, xs, { reverse }) {
  const ys = [...tf.unstack(xs)];
  for (const at of reverse ? [...ys.keys()].reverse() : ys.keys())
    [carry, ys[at]] = step(carry, ys[at]);
  return [carry, tf.stack(ys)];
}

/** A loop along the first axis, with a random step, which closes over the other value. */
const loop = (draws, x) => {
  const { random } = draws;
  if (x.rank === 0 || x.shape[0] === 0) return (a) => a;
  const [slice] = tf.unstack(x);
  const op = random.pick(random.pick([SIMPLE, MOVING, SUMMING, [loop]]))(draws, slice);
  const [reverse, chosen] = [random.unit() < 0.5, random.pick([0, 1, 1])];
  return (xs, other, scan) => {
    const step = ([h, before], x) => {
      const gain = ag.cast(tf.max(ag.abs(other)), h.dtype);
      const next = ag.add(ag.mul(h, ag.cast(x, 'bool')), ag.mul(before, gain));
      return [[ag.cast(next, h.dtype), x], op(h, before, scan)];
    };
    const first = tf.unstack(xs).at(-1);
    const [[last], ys] = scan(step, [first, tf.onesLike(first)], xs, { reverse });
    return [last, ys][chosen];
  };
};

/** These add many terms, in an order that a program must keep. */
const SUMMING = [
  withAxis((x, axis, keepDims) => tf.sum(x, axis, keepDims)),
  withAxis((x, _, keepDims) => tf.mean(x, -1, keepDims)),
  ...unary(tf.sum, ag.fft, ag.rfft, (x) => tf.avgPool(ag.cast(x, 'float32'), 2, 2, 'same')),
  ...plain(
    (a, b) => tf.matMul(a, b, false, true),
    (a, b) => tf.matMul(a, b, true, false),
  ),
  windowed(tf.conv2d, [1, 5, 8]),
  windowed(tf.conv2d, [8]),
  windowed(tf.depthwiseConv2d, [1, 1, 2]),
  (draws, x) => {
    const channels = x.shape.at(-1) ?? 1;
    const weights = draws.constant([channels, channels]);
    return (a) => tf.matMul(a, weights);
  },
  (draws, x) => {
    const [mean, root, offset, scale] = listOf(4, () => draws.constant(x.shape.slice(-1)));
    return (a) => tf.batchNorm(a, mean, tf.square(root), offset, scale, 0.5);
  },
];

/** These magnify a difference in the last bit. */
const SHARP = [
  ...plain(ag.div, tf.floorDiv, tf.mod, tf.less, tf.equal, tf.logicalAnd, tf.atan2),
  ...plain((a, b) => tf.pow(a, b.dtype === 'int32' ? tf.relu(b) : b)),
  ...plain((a, b) => tf.where(tf.greater(a, b), a, b)),
  ...unary(tf.floor, tf.sign, ag.sqrt, ag.log, ag.sin, tf.tanh, tf.isNaN, tf.step, tf.argMax),
  ...DTYPES.map((dtype) => () => (x) => ag.cast(x, dtype)),
];

const FAMILIES = [SIMPLE, SIMPLE, SIMPLE, MOVING, SUMMING, SUMMING, SHARP, [channelsFirst, loop]];

function drawsOf(random) {
  return {
    random,
    constant: (shape) => randomTensor(random, shape, 'float32', random.unit() < 0.05 ? 0.1 : 0),
    broadcastable(shape) {
      if (random.unit() < 0.6) return shape.slice(-1);
      return shape.slice(random.integer(0, shape.length)).map((n) => random.pick([1, n]));
    },
  };
}

const largestOf = (x) =>
  x.dataSync().reduce((most, v) => (Number.isFinite(v) ? Math.max(most, Math.abs(v)) : most), 1);

/** Tries a random step on real tensors, and returns nothing if its op refuses them. */
function tryStep(draws, values) {
  const { random } = draws;
  const a = random.unit() < 0.7 ? values.length - 1 : random.integer(0, values.length - 1);
  const b = random.integer(0, values.length - 1);
  const family = random.pick(FAMILIES);
  const op = random.pick(family)(draws, values[a].x);
  try {
    const x = op(values[a].x, values[b].x, plainScan);
    if (x.size > 20000 || largestOf(x) > 1e4) return undefined;
    return { x, op, a, b };
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return undefined;
  }
}

/** `fnWith(scan)` is a function that returns some of its values, and `argumentsOf` makes arguments for it. */
export function randomGraph(random) {
  const draws = drawsOf(random);
  const image = [
    random.pick([1, 2]),
    random.integer(1, 9),
    random.pick([3, 8, 21]),
    random.pick([1, 3, 8]),
  ];
  const shape = image.slice(random.pick([0, 0, 0, 2]));
  const inputs = [
    { shape: draws.broadcastable(shape), dtype: random.pick(DTYPES) },
    { shape, dtype: random.unit() < 0.7 ? 'float32' : random.pick(DTYPES) },
    { shape, dtype: 'float32' },
  ];
  const argumentsOf = (specialShare) =>
    inputs.map((input) => randomTensor(random, input.shape, input.dtype, specialShare));

  const values = argumentsOf(0).map((x) => ({ x }));
  for (const length = random.integer(5, 20); values.length < length; ) {
    const step = tryStep(draws, values);
    if (step) values.push(step);
  }
  const all = (scan, args) => {
    for (const { op, a, b } of values.slice(inputs.length)) args.push(op(args[a], args[b], scan));
    return args;
  };
  const isRead = (i) => values.some(({ a }) => a === i);
  const chosen = [...values.keys()].filter((i) => !isRead(i) || random.unit() < 0.1);
  return {
    argumentsOf,
    fnWith:
      (scan) =>
      (...args) =>
        all(scan, args).filter((_, i) => chosen.includes(i)),
  };
}
