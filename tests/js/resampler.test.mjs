// createResampler. tests/cpp/program/stream_test.cpp has more rates.
import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { signal } from './support/streams.mjs';

const RATES = { from: 44100, to: 16000 };

for (const dtype of ['int32', 'float32', 'float64', 'complex64']) {
  test(`pieces of ${dtype} give what the whole does, and flush starts a new signal`, () => {
    const x = ag.cast(ag.mul(signal(6000, 2), 2), dtype);
    const whole = ag.resample(x, RATES);
    const resampler = ag.createResampler(RATES);
    for (const sizes of [[1, 0, 127, 5000, 872], [6000]]) {
      const pieces = tf.split(x, sizes, 1).map((piece) => tf.tidy(() => resampler.push(piece)));
      const rest = resampler.flush();
      assert(rest.shape[1] <= 80);
      const joined = tf.concat([...pieces, rest], 1);
      assert.deepEqual([joined.dtype, joined.shape], [whole.dtype, whole.shape]);
      assertClose(joined, whole.dataSync(), 1e-5);
    }
    resampler.dispose();
  });
}

test('it holds a bounded number of samples, and none once it is disposed', () => {
  const { numBytes } = tf.memory();
  const resampler = ag.createResampler({ from: 44101, to: 48000 });
  for (let i = 0; i < 50; i++) resampler.push(signal(1000)[0]).dispose();
  assert(tf.memory().numBytes - numBytes <= 4 * 160);
  resampler.dispose();
  assert.equal(tf.memory().numBytes, numBytes);
  assert.throws(() => resampler.push([1]), /push: the resampler is disposed/);
});

test('a piece that does not suit is refused, and the signal goes on', () => {
  const [x] = signal(600);
  const resampler = ag.createResampler(RATES);
  assert.deepEqual(resampler.flush().shape, [0]);
  const first = resampler.push(x.subarray(0, 300));
  for (const piece of [[[1]], Float64Array.of(1)])
    assert.throws(() => resampler.push(piece), /cannot follow pieces of float32/);
  const joined = tf.concat([first, resampler.push(x.subarray(300)), resampler.flush()]);
  assertClose(joined, ag.resample(x, RATES).dataSync(), 1e-5);
  assert.throws(() => ag.createResampler({ from: 8000 }), /createResampler: to must be/);
});

test('a compiled function that pushes is refused, because its position would not advance', () => {
  const resampler = ag.createResampler(RATES);
  const push = ag.compile((x) => resampler.push(x), { strict: true });
  assert.throws(() => {
    for (let i = 0; i < 4; i++) push(tf.ones([500]));
  }, /keeps state outside variables/);
  push.dispose();
  resampler.dispose();
});
