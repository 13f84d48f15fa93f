// Jobs take the memory that they need, and no more. The heap never shrinks, so each test has a new one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import '@tensorflow/tfjs-layers';
import { ag, tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const factory = tf.findBackendFactory('wasm');
const heapMiB = () => tf.memory().numBytesInWasmHeap / 2 ** 20;
const noise = (...shape) => tf.tensor(seeded(3).values(tf.util.sizeFromShape(shape)), shape);

function testOnNewHeap(name, body) {
  test(name, async () => {
    tf.removeBackend('wasm');
    tf.registerBackend('wasm', factory);
    await tf.setBackend('wasm');
    tf.tidy(body);
  });
}

/** The gradient of a channels-last convolution's filter, by its definition, at one weight. */
function weightGradient(x, dy, [row, column], { stride, dilation, before }) {
  const [xs, dys] = [x.dataSync(), dy.dataSync()];
  const [batch, height, width] = x.shape;
  let sum = 0;
  for (let i = 0; i < dy.size; i++) {
    const image = Math.floor(i / (dy.size / batch));
    const y = (Math.floor(i / dy.shape[2]) % dy.shape[1]) * stride + row * dilation - before[0];
    const at = (i % dy.shape[2]) * stride + column * dilation - before[1];
    if (y >= 0 && y < height && at >= 0 && at < width)
      sum += dys[i] * xs[(image * height + y) * width + at];
  }
  return sum;
}

for (const [shape, taps, stride, dilation, before] of [
  [[32, 1, 16000], [1, 251], 1, 1, [0, 125]],
  [[1, 1, 600_000], [1, 251], 2, 1, [0, 124]],
  [[1, 700, 300], [3, 31], 1, 2, [2, 30]],
  [[1, 400, 400], [3, 3], 1, 5000, [5000, 5000]],
]) {
  testOnNewHeap(`the gradient of a filter of ${taps} on ${shape} needs little scratch`, () => {
    const x = noise(...shape, 1);
    const dy = tf.reverse(noise(shape[0], ...shape.slice(1).map((n) => Math.ceil(n / stride)), 1));
    const attrs = {
      strides: stride,
      pad: 'same',
      dilations: dilation,
      filterShape: [...taps, 1, 1],
    };
    const actual = tf.engine().runKernel('Conv2DBackpropFilter', { x, dy }, attrs).dataSync();
    assert(heapMiB() < 64, `${heapMiB()} MiB`);
    const weights = [0, 1, actual.length >> 1, actual.length - 1];
    const expected = weights.map((i) =>
      weightGradient(x, dy, [Math.floor(i / taps[1]), i % taps[1]], { stride, dilation, before }),
    );
    assertClose(
      weights.map((i) => actual[i]),
      expected,
      1e-5,
    );
  });
}

testOnNewHeap('a huge dilation or stride does not pad a tiny image', () => {
  const [x, filter] = [noise(1, 4, 4, 2), noise(3, 3, 2, 2)];
  const pointwise = tf.conv2d(x, tf.slice(filter, [1, 1], [1, 1]), 1, 'same');
  assertClose(tf.conv2d(x, filter, 1, 'same', 'NHWC', 1e4), pointwise);
  const strided = tf.conv2d(x, tf.slice(filter, [1, 1], [1, 1]), 1e4, 1e4);
  assertClose(tf.slice(strided, [0, 1, 1], [1, 1, 1]), tf.slice(pointwise, 0, [1, 1, 1]));
  assert.equal(heapMiB(), 16);
});

testOnNewHeap('a small result needs no copy of a large input', () => {
  const x = tf.fill([2e7], 1);
  const before = heapMiB();
  const square = tf.reshape(x, [4000, 5000]);
  assertClose(tf.dot(x, x), [2e7]);
  assertClose(ag.fft(x, { n: 2 }), [2, 0, 0, 0]);
  assertClose(ag.rfft2(square, { shape: [1, 2] }), [2, 0, 0, 0]);
  assertClose(ag.irfft(x, { n: 2 }), [1, 0]);
  assert(heapMiB() < before * 1.25, `from ${before} to ${heapMiB()} MiB`);
});

testOnNewHeap('a small lasting tensor does not split the heap', () => {
  const large = tf.fill([5e7], 1);
  const lasting = [tf.fill([100], 2), ag.rfft(tf.ones([4096])), tf.fill([50_000], 3)];
  large.dispose();
  tf.fill([7e7], 1);
  assert(heapMiB() < 350, `${heapMiB()} MiB for a tensor of 267`);
  assert.equal(lasting[0].dataSync()[99], 2);
});

testOnNewHeap('many strings are numbered once, however often they are sliced', () => {
  const words = tf.tensor(Array.from({ length: 5000 }, (_, i) => `w${i}`));
  assert.deepEqual(tf.slice(words, 4997, 3).arraySync(), ['w4997', 'w4998', 'w4999']);
  const { wasm } = tf.backend();
  const { allocate } = wasm;
  const uploads = [];
  wasm.allocate = (dtype, size) => {
    uploads.push(size);
    return allocate(dtype, size);
  };
  assert.deepEqual(tf.slice(words, 1, 1).arraySync(), ['w1']);
  assert.deepEqual(uploads, []);
  assert.deepEqual(tf.slice(tf.concat([words, ['a'], words]), 4999, 3).arraySync(), [
    'w4999',
    'a',
    'w0',
  ]);
  assert.equal(ag.item(tf.sum(tf.equal(words, 'w7'))), 1);
  words.dispose();
});

testOnNewHeap('a refused variable of doubles leaves nothing behind', () => {
  const double = ag.ones([3], 'float64');
  const before = tf.memory();
  assert.throws(() => tf.variable(double, true, 'name'), /variable: .*float64/);
  assert.throws(() => double.variable(), /variable: .*float64/);
  assert.deepEqual(tf.memory(), before);
  tf.variable(tf.scalar(1), true, 'name').dispose();
});

testOnNewHeap('on a heap with no room at all, a call works or says that memory ran out', () => {
  const x = tf.ones([4096]);
  const f = ag.compile(tf.neg);
  for (let call = 0; call < 3; call++) f(x);
  // Spare handles, so that what runs out is the heap.
  tf.dispose(Array.from({ length: 5000 }, () => tf.scalar(0)));
  // Through the module, since zeros would have to be written, which takes seconds.
  const { wasm } = tf.backend();
  for (let size = 2 ** 30; size >= 1; size /= 2) while (wasm.allocate(0, size) >= 0);

  const file = ag.encodeNpy(x);
  assert.equal(ag.dtypeInfo('f4').name, 'float32');
  for (const call of [() => ag.decodeNpy(file), () => tf.neg(x), () => f(x)]) {
    assert.throws(call, /^Error: \w+: out of memory/);
  }
});
