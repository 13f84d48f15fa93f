// Sums of millions of float32 terms. Added one by one, they would stall or drift by percents.
import '@tensorflow/tfjs-layers';
import { tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';

const TENTH = Math.fround(0.1);
const assertTenths = (actual, ...counts) =>
  assertClose(
    actual,
    counts.map((count) => count * TENTH),
    2e-5,
  );

test('segment sums, scatters and weighted counts', () => {
  const n = 4e6;
  const tenths = tf.fill([n], 0.1);
  const ids = tf.pad(tf.ones([3], 'int32'), [[n - 3, 0]]);
  assertTenths(tf.unsortedSegmentSum(tenths, ids, 3), n - 3, 3, 0);
  assertTenths(tf.scatterND(tf.reshape(ids, [n, 1]), tenths, [2]), n - 3, 3);
  assertTenths(tf.bincount(ids, tenths, 2), n - 3, 3);
});

test('filter gradients, of a square image and of one long row', () => {
  for (const shape of [
    [1, 2000, 2000, 1],
    [1, 1, 4e6, 1],
    [4e6, 1, 1, 1],
  ]) {
    const x = tf.fill(shape, 0.1);
    for (const convolve of [tf.conv2d, tf.depthwiseConv2d]) {
      assertTenths(tf.grad((w) => convolve(x, w, 1, 'same'))(tf.ones([1, 1, 1, 1])), 4e6);
    }
  }
});

test('deep matrix products, however they are transposed', () => {
  const n = 4e6;
  const [tenths, ones] = [tf.fill([2, n], 0.1), tf.ones([n, 1])];
  assertTenths(tf.matMul(tenths, ones), n, n);
  assertTenths(tf.matMul(ones, tenths, true, true), n, n);
  const bias = tf.scalar(-n * TENTH);
  assertClose(
    tf.fused.matMul({ a: tenths, b: ones, bias: tf.mul(bias, 2), activation: 'relu' }),
    [0, 0],
  );
});

test('averages of long windows', () => {
  const x = tf.concat([tf.fill([1, 1, 1e6, 1], 0.1), tf.fill([1, 1, 1e6, 1], 0.2)], 2);
  assertClose(tf.avgPool(x, [1, 1e6], [1, 5e5], 'valid'), [0.1, 0.15, 0.2], 1e-4);
});
