// Storage, limits, and life beside other backends.
import assert from 'node:assert/strict';
import '@tensorflow/tfjs-backend-cpu';
import * as linalg from 'tfjs-backend-argand/linalg';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const bytesHeld = () => tf.memory().numBytesInWasm;

test('memory counts a shared plane once, until its last owner goes', () => {
  const before = bytesHeld();
  const z = tf.tidy(() => tf.complex([1, 2, 3], [4, 5, 6]));
  const [re, reshaped] = [tf.real(z), tf.reshape(z, [3, 1])];
  assert.equal(bytesHeld() - before, 24);
  tf.dispose([z, reshaped]);
  assert.equal(bytesHeld() - before, 12);
  assertTensor(re, 'float32', [3], [1, 2, 3]);
});

for (const dtype of ['complex64', 'complex128']) {
  test(`${dtype} broadcasts through tf.add`, () => {
    const a = ag.tensor([1, 1, 2, 1, 3, 1, 4, 1], [2, 2], dtype);
    assertTensor(
      tf.add(a, ag.tensor([[1, 1, 1, 1]], undefined, dtype)),
      dtype,
      [2, 2],
      [2, 2, 3, 2, 4, 2, 5, 2],
      0,
    );
  });

  test(`${dtype} values survive the trip in and out, however many`, () => {
    const values = seeded(1).values(2 * 20_001);
    assertTensor(ag.tensor(values, [20_001], dtype), dtype, [20_001], values, 0);
  });
}

test('doubles obey tidy, keep and dispose, and print', async () => {
  let kept;
  let dropped;
  const returned = tf.tidy(() => {
    kept = tf.keep(ag.tensor(new Float64Array([1e300])));
    dropped = ag.mul(kept, 2);
    return ag.complex(ag.tensor([[0.1, 0.2]], undefined, 'float64'), 1);
  });
  assert.deepEqual(
    [kept.isDisposed, dropped.isDisposed, returned.isDisposed],
    [false, true, false],
  );
  assert.deepEqual(await kept.data(), new Float64Array([1e300]));
  assert.deepEqual(await returned.array(), [[0.1, 1, 0.2, 1]]);
  assert.match(returned.toString(true), /dtype: complex128.*0\.1 \+ 1j/s);
  kept.dispose();
});

test('a disposed tensor is refused by name', () => {
  const x = tf.tensor([1, 2]);
  x.dispose();
  assert.throws(() => tf.exp(x), /Exp: the tensor is disposed/);
});

test('real and string tensors move both ways, and complex ones only in', async () => {
  const [numbers, words, double] = [
    tf.tensor([1, 2]),
    tf.tensor(['b', 'a']),
    ag.zeros([1], 'float64'),
  ];
  const staying = tf.complex([1], [2]);
  await tf.setBackend('cpu');
  assert.deepEqual(tf.neg(numbers).arraySync(), [-1, -2]);
  assert.deepEqual(tf.tile(words, [2]).arraySync(), ['b', 'a', 'b', 'a']);
  for (const x of [double, staying]) assert.throws(() => tf.add(x, x), /cannot move/);
  assert.throws(() => ag.fft(numbers), /fft: the current backend is 'cpu'/);
  const z = tf.complex([1, 2], [3, 4]);
  // The cpu backend's cast only relabels the data.
  const relabelled = tf.cast(tf.tensor([7, 9], [2], 'int32'), 'float32');

  await tf.setBackend('wasm');
  assertTensor(tf.mul(z, numbers), 'complex64', [2], [1, 3, 4, 8]);
  assertTensor(tf.div(relabelled, 2), 'float32', [2], [3.5, 4.5]);
  assert.deepEqual(tf.concat([words, ['c']]).arraySync(), ['b', 'a', 'c']);
  assertTensor(tf.neg(staying), 'complex64', [1], [-1, -2]);
});

test('a tensor that the cpu backend cast is read as its values, by every reader', async () => {
  await tf.setBackend('cpu');
  const whole = tf.tensor([[2]], [1, 1], 'int32');
  const [cast, fromBool] = [tf.cast(whole, 'float32'), tf.cast(tf.tensor([[true]]), 'float32')];
  const gain = tf.variable(cast);
  await tf.setBackend('wasm');

  assertTensor(linalg.inv(cast), 'float32', [1, 1], [0.5]);
  assertTensor(linalg.inv(fromBool), 'float32', [1, 1], [1]);
  assertTensor(ag.decodeNpy(ag.encodeNpy(cast)), 'float32', [1, 1], [2]);
  const scale = (x, by) => [cast, fromBool, gain, by].reduce(ag.mul, x);
  const stream = ag.createStream(scale, { frameStep: 1, state: [cast] });
  const block = [Float32Array.of(3)];
  stream.process(block, block);
  assert.equal(block[0][0], 24);
  const compiled = ag.compile(scale, { strict: true });
  for (let call = 0; call < 4; call++) assertTensor(compiled(cast, whole), 'float32', [1, 1], [16]);
  for (const each of [stream, compiled, gain]) each.dispose();
});

test('the heap stays flat over 100,000 ops with changing shapes and constants', () => {
  const random = seeded(2);
  const work = (rounds) => {
    for (let i = 0; i < rounds; i++) {
      tf.tidy(() => {
        const x = tf.fill([random.integer(1, 6), random.integer(1, 400)], random.unit());
        tf.pad(
          tf.matMul(x, x, false, true),
          [
            [0, i % 5],
            [i % 3, 0],
          ],
          i,
        );
        tf.abs(ag.rfft(x));
      });
    }
    return tf.memory().numBytesInWasmHeap;
  };
  assert.equal(work(4000), work(20_000));
});

test('plans are evicted, not piled up', () => {
  for (let n = 0; n < 24; n++) tf.tidy(() => void ag.fft(tf.zeros([2 ** 14 * (n + 20)])));
  assert(tf.memory().numBytesInWasmCaches <= 64 * 2 ** 20);
});

test('addresses above 2 GiB work, and running out of memory loses nothing', () => {
  const length = 2 ** 26;
  const blocks = [];
  assert.throws(() => {
    while (blocks.length < 16) blocks.push(tf.fill([length], blocks.length));
  }, /Fill: out of memory.*268435456 bytes/);
  assert(blocks.length >= 14, `${blocks.length} blocks`);

  blocks.pop().dispose();
  const last = blocks.length - 1;
  assertTensor(tf.slice(tf.neg(blocks[last]), length - 1), 'float32', [1], [-last]);
  assert.deepEqual(
    blocks.map((block) => tf.slice(block, length - 1).dataSync()[0]),
    [...blocks.keys()],
  );
});

test('absurd sizes and ranks are refused at once', () => {
  assert.throws(() => tf.fill([2 ** 17, 2 ** 17], 1), /Fill: .*17179869184/);
  assert.throws(() => ag.fft([1], { n: 2 ** 40 }), /1099511627776/);
  assert.throws(() => tf.reshape([1], Array(17).fill(1)), /Reshape: .*rank 17/);
});
