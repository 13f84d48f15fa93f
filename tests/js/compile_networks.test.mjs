// The ops of networks are prepared steps of a program, and a replay has the bits of the call.
import assert from 'node:assert/strict';
import { sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(1);
const real = (...shape) => tf.tensor(random.values(sizeOf(shape)), shape);
const complex = (...shape) => tf.complex(real(...shape), real(...shape));
const image = () => real(2, 6, 7, 3);

/** The gradients of the sum of squares of `f`, for two operands. */
const gradientsOf = (f) => (a, b) => tf.grads((x, y) => tf.square(f(x, y)))([a, b]);

/** Each case is a function of two tensors, and what makes those. */
const CASES = {
  'a complex product': [(a, b) => tf.matMul(a, b), () => [complex(5, 9), complex(9, 11)]],
  'a batch of complex products': [
    (a, b) => tf.matMul(a, b, false, true),
    () => [complex(3, 2, 4), complex(3, 3, 4)],
  ],
  'a very deep product': [(a, b) => tf.matMul(a, b), () => [real(1, 270_000), real(270_000, 1)]],
  'tiny products and an activation': [
    (a, b) => tf.relu(tf.matMul(a, b)),
    () => [real(300, 3, 3), real(300, 3, 3)],
  ],
  'a row by a transposed matrix, and a bias': [
    (a, b) => tf.add(tf.matMul(a, b, false, true), tf.range(0, 200)),
    () => [real(1, 30), real(200, 30)],
  ],
  einsum: [(a, b) => tf.einsum('bij,bkj->kbi', a, b), () => [real(2, 5, 6), real(2, 7, 6)]],
  'the gradients of LRN': [
    gradientsOf((a, b) => tf.localResponseNormalization(tf.mul(a, b), 1)),
    () => [image(), image()],
  ],
  'the gradients of average pooling': [
    gradientsOf((a, b) => tf.add(tf.avgPool(a, 3, 2, 'same'), tf.avgPool(b, [4, 4], 1, 'valid'))),
    () => [image(), image()],
  ],
  'the gradients of max pooling': [
    gradientsOf((a, b) => tf.maxPool(tf.mul(a, b), 3, 2, 'same')),
    () => [image(), image()],
  ],
  'the gradients of dilation': [
    gradientsOf((x, filter) => tf.dilation2d(x, filter, 1, 'same')),
    () => [image(), real(2, 2, 3)],
  ],
  'max pooling with indices': [
    (a, b) => Object.values(tf.maxPoolWithArgmax(tf.add(a, b), 2, 2, 'same')),
    () => [image(), image()],
  ],
  'a convolution of integers': [
    (x, filter) => tf.engine().runKernel('Conv2D', { x, filter }, { strides: 1, pad: 'same' }),
    () => [tf.cast(tf.mul(image(), 100), 'int32'), real(2, 2, 3, 4)],
  ],
};

const valuesOf = (results) => [results].flat().map((result) => result.dataSync());

for (const [name, [call, makeOperands]] of Object.entries(CASES)) {
  test(`${name}, with the second operand as an argument and as a constant`, () => {
    const [a, b] = makeOperands();
    const expected = valuesOf(call(a, b));
    for (const operands of [[a, b], [a]]) {
      const f = ag.compile((x, y = b) => call(x, y), { strict: true });
      for (let run = 0; run < 3; run++) assert.deepEqual(valuesOf(f(...operands)), expected);
      assert.doesNotMatch(f.explain(), /opaque/);
      f.dispose();
    }
  });
}

test('a replay refuses an integer that float32 would round', () => {
  const f = ag.compile((x) => tf.maxPool(x, 1, 1, 'valid'), { strict: true });
  const pixel = (value) => tf.tensor([value], [1, 1, 1, 1], 'int32');
  for (let run = 0; run < 3; run++) assert.equal(f(pixel(run)).dataSync()[0], run);
  assert.throws(() => f(pixel(2 ** 24 + 1)), /MaxPool.*within 2\^24/);
  f.dispose();
});
