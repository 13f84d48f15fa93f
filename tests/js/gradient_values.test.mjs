// Gradients at ties, corners and extremes, where finite differences cannot be taken. Each wanted value
// is the derivative's formula, in double.
import assert from 'node:assert/strict';
import { metrics, regularizers } from '@tensorflow/tfjs-layers';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { checkGradients, realOf, SINGLE } from './support/slopes.mjs';

const PRECISIONS = ['float32', 'float64'];

const slopeOf = (f, values, dtype = 'float32', shape = undefined) =>
  tf.grad((x) => tf.sum(f(x)))(ag.tensor(values, shape, dtype));

/** Each value by itself, to a relative error. */
function assertEach(actual, expected) {
  for (const [i, value] of actual.dataSync().entries()) assertClose([value], [expected[i]], 1e-6);
}

test('equal extremes share the gradient', () => {
  for (const dtype of PRECISIONS) {
    assertClose(slopeOf(tf.max, [1, 7, 7], dtype), [0, 0.5, 0.5]);
    assertClose(slopeOf(tf.min, [2, 2, 2, 5], dtype), [1 / 3, 1 / 3, 1 / 3, 0]);
    const ties = [0, 9, 9, 9, 4, 3, 4, 1];
    for (const keepDims of [false, true]) {
      const [wanted, shape] = [
        [0, 1 / 3, 1 / 3, 1 / 3, 0.5, 0, 0.5, 0],
        [2, 2, 2],
      ];
      assertClose(
        slopeOf((x) => tf.max(x, [1, 2], keepDims), ties, dtype, shape),
        wanted,
      );
      assertClose(
        slopeOf((x) => tf.min(tf.neg(x), -1, keepDims), ties, dtype, [2, 4]),
        wanted.map((share) => -share),
      );
    }
  }
});

test('logSumExp, which subtracts the maximum, has the gradient softmax at a tie', () => {
  assertClose(slopeOf(tf.logSumExp, [3, 3]), [0.5, 0.5]);
});

test('mirrorPad counts each reflection', () => {
  const padded = (x) => tf.mirrorPad(x, [[2, 1]], 'reflect');
  // The output is x2 x1 x0 x1 x2 x1.
  assertClose(tf.grad(padded)(tf.ones([3]), tf.tensor([10, 20, 30, 40, 50, 60])), [30, 120, 60]);
});

test('avgPool leaves padding given as pairs out of the gradient, as it does out of the average', () => {
  const pairs = [0, 1, 0, 0].map((before, axis) => [before, axis === 2 ? 2 : 0]);
  checkGradients((x) => tf.avgPool(x, 3, 1, pairs), [realOf(1, 3, 3, 2)], SINGLE);
});

test('a dilated depthwise filter that is larger than its image has a gradient', () => {
  const convolved = (x) => tf.depthwiseConv2d(x, tf.ones([3, 3, 1, 1]), 1, 'same', 'NHWC', 2);
  assertClose(slopeOf(convolved, [1, 2, 3, 4], 'float32', [1, 2, 2, 1]), [1, 1, 1, 1]);
});

test('abs is flat at 0, but the cross-entropies that are made of it are not', () => {
  for (const dtype of PRECISIONS) assertClose(slopeOf(ag.abs, [-2, 0, 2], dtype), [-1, 0, 1]);
  const sparsity = regularizers.l1({ l1: 1 });
  assertClose(
    slopeOf((x) => sparsity.apply(x), [0, 2]),
    [0, 1],
  );
  const loss = (x) => tf.losses.sigmoidCrossEntropy([1, 0], x, undefined, 0, tf.Reduction.SUM);
  assertClose(slopeOf(loss, [0, 0]), [-0.5, 0.5]);
  const ofLayers = (x) => metrics.binaryCrossentropy(tf.ones([1]), tf.sigmoid(x));
  assertClose(slopeOf(ofLayers, [0]), [-0.5]);
  const softplus = (x) => ag.add(ag.log1p(ag.exp(ag.neg(ag.abs(x)))), tf.relu(x));
  for (const dtype of PRECISIONS) assertClose(slopeOf(softplus, [0], dtype), [0.5]);
});

test('softmaxCrossEntropy has both its gradients, of second order too, whatever the labels sum to', () => {
  const loss = (labels, logits) => tf.losses.softmaxCrossEntropy(labels, logits, [1, 2], 0.1);
  const [labels, logits] = [realOf(2, 3), realOf(2, 3)];
  checkGradients(loss, [labels, logits], SINGLE);
  checkGradients((x) => tf.grads(loss)([labels, x])[0], [logits], SINGLE);
  checkGradients((...args) => tf.grads(loss)(args)[1], [labels, logits], SINGLE);
});

test('a power of 0 is flat, at a base of 0 too', () => {
  for (const dtype of PRECISIONS) {
    const bases = [0, dtype === 'float32' ? 1e-44 : 1e-320, 2];
    assertClose(
      slopeOf((x) => ag.pow(x, 0), bases, dtype),
      [0, 0, 0],
    );
    const polynomial = (x) => ag.pow(x, [0, 1, 2]);
    assertClose(slopeOf(polynomial, [0], dtype), [1]);
    assertClose(slopeOf(tf.grad(polynomial), [0], dtype), [2]);
    const slopeAtTwo = (exponent) => tf.grad((x) => ag.pow(x, exponent))(ag.full([1], 2, dtype));
    assertClose(slopeOf(slopeAtTwo, [0], dtype), [0.5]);
  }
  assertClose(
    slopeOf((z) => ag.real(ag.pow(z, 0)), [0, 0], 'complex64'),
    [0, 0],
  );
});

test('no square or reciprocal overflows on the way to a gradient that is finite', () => {
  for (const [dtype, huge] of [
    ['float32', 1e25],
    ['float64', 1e200],
  ]) {
    const sizes = [1 / huge, huge];
    const others = ag.tensor(sizes, [2], dtype);
    const halves = sizes.map((size) => 0.5 / size);
    assertEach(
      slopeOf((y) => ag.atan2(y, others), sizes, dtype),
      halves,
    );
    assertEach(
      slopeOf((x) => ag.neg(ag.atan2(others, x)), sizes, dtype),
      halves,
    );
    assertEach(slopeOf(tf.asinh, [huge, -huge], dtype), [1 / huge, 1 / huge]);
    assertEach(slopeOf(tf.acosh, [huge], dtype), [1 / huge]);
  }
  const tiny = 2 ** -140;
  assertEach(
    slopeOf((p) => ag.mul(p, ag.log(p)), [tiny]),
    [Math.log(tiny) + 1],
  );
  assertEach(slopeOf(tf.selu, [-30]), [1.7580993408473768 * Math.exp(-30)]);
});

test('a mask passes no gradient, not even a zero that an infinite slope would turn into NaN', () => {
  const masks = [(x) => tf.greaterEqual(x, 0), tf.isFinite, (x) => tf.cast(x, 'int32')];
  for (const mask of masks) {
    const asFloat = (x) => tf.cast(mask(ag.sqrt(x)), 'float32');
    assertClose(slopeOf(asFloat, [0, 4]), [0, 0]);
    assertClose(
      slopeOf((x) => tf.add(x, asFloat(x)), [0, 4]),
      [1, 1],
    );
  }
  assert.throws(() => slopeOf(() => tf.ones([1]), [1]), /Cannot compute gradient/);
});
