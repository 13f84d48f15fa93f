// The attributes and operands that convolution and pooling share.
import assert from 'node:assert/strict';
import { listOf, sizeOf, sumOf } from './support/arrays.mjs';
import { tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const run = (kernel, inputs, attributes) => tf.engine().runKernel(kernel, inputs, attributes);

test('the gradient of average pooling with pairs of padding is its derivative', () => {
  const random = seeded(1);
  for (let trial = 0; trial < 20; trial++) {
    const [kernel, axes] = trial % 2 ? ['AvgPool', 2] : ['AvgPool3D', 3];
    const shape = [1, ...listOf(axes, () => random.integer(3, 4)), 1];
    const pairs = listOf(axes, () => listOf(2, () => random.integer(0, 2)));
    const attributes = {
      filterSize: random.integer(1, 3),
      strides: random.integer(1, 2),
      pad: [[0, 0], ...pairs, [0, 0]],
    };
    const pooled = (values) => run(kernel, { x: tf.tensor(values, shape) }, attributes);
    const unit = (at) => listOf(sizeOf(shape), (i) => Number(i === at));
    const outputShape = pooled(unit(0)).shape;
    const dy = random.values(sizeOf(outputShape));
    // The op is linear, so its slope along an input is its value at that unit vector.
    const slopes = listOf(sizeOf(shape), (at) =>
      sumOf([...pooled(unit(at)).dataSync()].map((value, i) => value * dy[i])),
    );
    const inputs = { dy: tf.tensor(dy, outputShape), input: tf.zeros(shape) };
    assertClose(run(`${kernel}Grad`, inputs, attributes), slopes);
  }
});

test('pooling by one pixel keeps to its strides, and to pairs of padding', () => {
  const x = tf.tensor([1, 2, 3], [1, 1, 3, 1]);
  const pairs = listOf(4, (axis) => [0, axis === 2 ? 2 : 0]);
  assertClose(tf.maxPool(x, 1, [1, 2], pairs), [1, 3, -Infinity]);
  assertClose(tf.avgPool(x, 1, [1, 2], pairs), [1, 3, 0]);
  const volume = tf.reshape(tf.range(1, 9), [1, 2, 2, 2, 1]);
  assertClose(tf.avgPool3d(volume, 1, 2, 1), [0, 0, 0, 0, 0, 0, 0, 8]);
});

test('an entry too many is refused, unless it is 1', () => {
  const [x, filter] = [tf.ones([1, 4, 4, 1]), tf.ones([2, 2, 1, 1])];
  assert.throws(
    () => tf.conv2d(x, filter, [1, 1, 2], 'valid'),
    /Conv2D: strides \[1,1,2\] has more/,
  );
  assert.throws(() => tf.conv2d(x, filter, 1, 'valid', 'NHWC', [1, 1, 2]), /dilations \[1,1,2\]/);
  assert.throws(() => tf.maxPool(x, [2, 2, 2, 2], 1, 'valid'), /MaxPool: the filter size/);
  assert.deepEqual(tf.maxPool(x, [2, 2, 1], 1, 'valid').shape, [1, 3, 3, 1]);
});

test('integers that float32 might round are refused', () => {
  const differenceOf = (first) =>
    tf.conv3d(
      tf.tensor([first, first - 1], [1, 1, 1, 2, 1], 'int32'),
      tf.tensor([1, -1], [1, 1, 2, 1, 1]),
      1,
      'valid',
    );
  assertClose(differenceOf(2 ** 24), [1]);
  assert.throws(() => differenceOf(2 ** 24 + 1), /Conv3D: .*int32 values must be within 2\^24/);
  const x = tf.fill([1, 2, 2, 1], 2 ** 24 + 1, 'int32');
  assert.throws(() => tf.dilation2d(x, tf.zeros([1, 1, 1]), 1, 'same'), /Dilation2D: .*2\^24/);
});
