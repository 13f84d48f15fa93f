// A replay gives the bits that the function gives, wherever a pass or a lowering could change them.
import assert from 'node:assert/strict';
import { listOf, sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const noiseOf = (random, shape) => tf.tensor(random.values(sizeOf(shape)), shape);

/** Returns the steps of the program. */
function assertReplaysExactly(fn, args) {
  const compiled = ag.compile(fn, { strict: true });
  try {
    const actual = listOf(3, () => compiled(...args))[2].dataSync();
    const expected = fn(...args).dataSync();
    const at = expected.findIndex((value, i) => !Object.is(value, actual[i]));
    assert(at < 0, `value ${at} is ${actual[at]}, not ${expected[at]}, in\n${compiled.explain()}`);
    return compiled.explain();
  } finally {
    compiled.dispose();
  }
}

const conv = (x, w) => tf.conv2d(x, w, 1, 'same');
const depthwise = (x, w) => tf.depthwiseConv2d(x, w, 1, 'same');
const timesTransposed = (x, w) => tf.matMul(x, w, false, true);

/** An op and the shapes of its operands, for each inner loop and each way to store its sums. */
const ENGINES = [
  [tf.matMul, [9, 13], [13, 19]],
  [tf.matMul, [101, 5], [5, 261]],
  [tf.matMul, [6, 1601], [1601, 9]],
  [tf.matMul, [2, 1601], [1601, 41]],
  [tf.matMul, [9, 1601], [1601, 3]],
  [tf.matMul, [103, 3], [3, 3]],
  [tf.matMul, [1, 70], [70, 33]],
  [timesTransposed, [1, 70], [33, 70]],
  [tf.matMul, [5, 3, 3], [5, 3, 3]],
  [tf.matMul, [3, 21, 19], [3, 19, 18]],
  [conv, [1, 5, 6, 3], [3, 3, 3, 10]],
  [conv, [2, 9, 7, 13], [3, 3, 13, 18]],
  [conv, [1, 9, 17, 7], [5, 5, 7, 9]],
  [depthwise, [1, 5, 17, 6], [3, 3, 6, 1]],
  [depthwise, [1, 15, 2, 3], [2, 2, 3, 1]],
];

/** An elementwise op on a result of this shape. */
function randomStep(random, shape) {
  const perChannel = () => noiseOf(random, shape.slice(-1));
  const operand = random.pick([perChannel, perChannel, () => noiseOf(random, []), () => 0])();
  const [mean, root, offset, scale] = listOf(4, perChannel);
  const residual = noiseOf(random, shape);
  const binary = random.pick([tf.add, tf.add, tf.mul, tf.mul, tf.sub, tf.maximum, tf.minimum]);
  return random.pick([
    (y) => binary(y, operand),
    (y) => binary(y, operand),
    (y) => binary(operand, y),
    (y) => tf.batchNorm(y, mean, tf.square(root), offset, scale),
    (y) => tf.add(residual, y),
    random.pick([tf.relu, tf.relu6, tf.elu, tf.sigmoid, (y) => tf.prelu(y, scale)]),
  ]);
}

test('any chain after any product or convolution', () => {
  const random = seeded(1);
  for (const [op, left, right] of ENGINES) {
    const [x, w] = [noiseOf(random, left), noiseOf(random, right)];
    const { shape } = op(x, w);
    for (let trial = 0; trial < 40; trial++) {
      tf.tidy(() => {
        const steps = listOf(random.integer(1, 7), () => randomStep(random, shape));
        const chain = (y) => steps.reduce((value, step) => step(value), y);
        if (trial % 4) assertReplaysExactly((x) => chain(op(x, w)), [x]);
        else assertReplaysExactly((x, w) => chain(op(x, w)), [x, w]);
      });
    }
  }
});

test('a scale after a product leaves 0 under a root, and 255 under a cast', () => {
  const centre = tf.tensor([3, 4], [2, 1]);
  const distance = (x) => tf.sqrt(tf.mul(tf.add(tf.mul(tf.matMul(x, centre), -2), 50), 0.1));
  const steps = assertReplaysExactly(distance, [tf.tensor([3, 4], [1, 2])]);
  assert.match(steps, /BatchMatMul \+ Multiply \+ Add \+ Multiply/);
  const box = tf.ones([3, 3, 1, 1]);
  const blur = (x) => tf.cast(tf.mul(tf.conv2d(x, box, 1, 'valid'), 1 / 9), 'int32');
  assertReplaysExactly(blur, [tf.fill([1, 3, 3, 1], 255)]);
});

test('a fused op gives what its parts give', () => {
  const random = seeded(2);
  const [a, b, bias] = [[9, 13], [13, 19], [19]].map((shape) => noiseOf(random, shape));
  const fused = (a) => tf.fused.matMul({ a, b, bias, activation: 'relu6' });
  assert.deepEqual(fused(a).dataSync(), tf.relu6(tf.add(tf.matMul(a, b), bias)).dataSync());
  assertReplaysExactly(fused, [a]);
});

test('a sum at the end of a chain, of any length', () => {
  const random = seeded(3);
  for (const rows of [1, 7, 35, 103]) {
    for (const length of [3, 10, 32, 33, 1024, 1025, 1040, 3072, 5003]) {
      const x = noiseOf(random, [rows, length]);
      for (const dtype of ['float32', 'float64']) {
        const energy = (x) => tf.sum(ag.mul(x, ag.add(x, 0.1)), -1);
        assert.match(assertReplaysExactly(energy, [ag.cast(x, dtype)]), /Multiply \+ Sum/);
      }
    }
  }
  assertReplaysExactly((x) => tf.mean(tf.exp(x)), [noiseOf(random, [1_100_000])]);
});

test('a power whose exponent is an argument', () => {
  const x = tf.abs(noiseOf(seeded(4), [20_000]));
  for (const exponent of [2, 3, 0.5, -0.5, -1, 1.5])
    assertReplaysExactly((x, p) => tf.pow(x, p), [x, tf.scalar(exponent)]);
});

test('a product of a transposed constant', () => {
  const random = seeded(5);
  const a = noiseOf(random, [40, 33]);
  for (const columns of [1, 2, 9])
    assertReplaysExactly((b) => tf.matMul(a, b, true), [noiseOf(random, [40, columns])]);
});

test('padding before a convolution', () => {
  const random = seeded(6);
  const { pick, integer } = random;
  for (let trial = 0; trial < 150; trial++) {
    const [side, channels] = [pick([1, 2, 3, 3, 5]), pick([3, 13, 70])];
    const x = noiseOf(random, [1, pick([5, 9]), pick([5, 5, 17]), channels]);
    const filter = noiseOf(random, [side, side, channels, pick([2, 5, 13])]);
    const paddings = listOf(4, (axis) => listOf(2, () => (axis % 3 ? integer(0, 4) : 0)));
    const [op, stride] = [pick([tf.conv2d, tf.conv2d, tf.depthwiseConv2d]), pick([1, 1, 2, 9])];
    assertReplaysExactly((x) => op(tf.pad(x, paddings), filter, stride, 'valid'), [x]);
  }
});
