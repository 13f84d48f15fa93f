// What one sample can spoil, large integers, and filters that go on from a state.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const RATES = [
  [48000, 16000],
  [44100, 16000],
  [16000, 8000],
  [8000, 16000],
  [16000, 44100],
  [16001, 48000],
];

// In samples of the lower rate, as docs/signals.md says.
const REACH = 80;

for (const dtype of ['float32', 'float64']) {
  test(`a NaN or a huge ${dtype} sample changes only the resampled values near it`, () => {
    const random = seeded(1);
    for (const [from, to] of RATES) {
      const quiet = random.values(14000);
      const resampled = (values) =>
        ag.resample(ag.tensor(values, [values.length], dtype), { from, to }).dataSync();
      const expected = resampled(quiet);
      for (const bad of [Number.NaN, -1 / 0, 200, 1e5, 1e12, 3e38]) {
        const at = random.pick([0, 13999, random.integer(0, 13999), random.integer(0, 13999)]);
        const y = resampled(quiet.with(at, bad));
        const isFar = (i) => Math.abs(i / to - at / from) * Math.min(from, to) > REACH;
        const bound = dtype === 'float32' ? 1e-4 : 1e-9;
        const wrong = y.findIndex((v, i) => isFar(i) && !(Math.abs(v - expected[i]) < bound));
        assert.equal(wrong, -1, `${bad} at ${at}, from ${from} to ${to}`);
        if (!Number.isFinite(bad)) assert(!y.every(Number.isFinite));
      }
    }
  });
}

test('resample keeps a quiet stretch and a silence after a loud one', () => {
  const random = seeded(2);
  for (const [from, to] of RATES) {
    const [loud, quiet] = [tf.tensor(random.values(3000)), tf.tensor(random.values(3000))];
    const after = (head, tail) => {
      const y = ag.resample(tf.concat([head, tail]), { from, to });
      return tf.slice(y, Math.ceil((3000 / from + REACH / Math.min(from, to)) * to));
    };
    assertClose(tf.mul(after(loud, tf.mul(quiet, 1e-9)), 1e9), after(quiet, quiet), 1e-5);
    assert.equal(ag.item(tf.max(tf.abs(after(loud, tf.zerosLike(quiet))))), 0);
  }
});

test('short rows are resampled as the start of a long signal is', () => {
  const random = seeded(4);
  for (const [from, to] of RATES) {
    const lengths = listOf(24, () => Math.ceil(2 ** (13 * random.unit())));
    for (const length of [1, 20, ...lengths]) {
      // Many tiny rows go by a matrix.
      const rows = length < 80 ? 8 * length : 2;
      const x = tf.tensor(random.values(rows * length), [rows, length]);
      const y = tf.slice(ag.resample(x, { from, to }), rows - 2);
      const padded = tf.pad(tf.slice(x, rows - 2), [
        [0, 0],
        [0, 30000],
      ]);
      const expected = tf.slice(ag.resample(padded, { from, to }), [0, 0], y.shape);
      assertClose(y, expected, 3e-6, `${length} samples from ${from} to ${to}`);
    }
  }
});

test('a NaN in one of many short rows stays in it', () => {
  for (const length of [8, 400]) {
    const values = seeded(5)
      .values(100 * length)
      .with(3 * length, Number.NaN);
    const y = ag.resample(tf.tensor(values, [100, length]), { from: 3, to: 2 });
    assert.deepEqual(
      tf.any(tf.isNaN(y), 1).arraySync(),
      listOf(100, (row) => Number(row === 3)),
    );
  }
});

test('large integers keep their differences', () => {
  const random = seeded(3);
  const small = listOf(600, () => random.integer(-9, 9));
  const sos = ag.butter(2, 0.5, { type: 'highpass' });
  const settled = (y) => tf.slice(y, 100, 400);
  const insensitiveToOffset = {
    welch: (x) => ag.welch(x, { frameLength: 16 })[1],
    hilbert: (x) => ag.imag(ag.hilbert(x)),
    dct: (x) => settled(ag.dct(x)),
    convolve: (x) => settled(ag.convolve(x, [0.3, -0.3])),
    correlate: (x) => settled(ag.correlate(x, Float32Array.of(1, -1))),
    upfirdn: (x) => settled(ag.upfirdn([0.3, -0.3], x)),
    'lfilter without feedback': (x) => settled(ag.lfilter([0.3, -0.3], [1], x)),
    lfilter: (x) => settled(ag.lfilter([1, -1], [1, -0.5], x)),
    sosfilt: (x) => settled(ag.sosfilt(sos, x)),
    sosfiltfilt: (x) => ag.sosfiltfilt(sos, x),
  };
  for (const [name, f] of Object.entries(insensitiveToOffset)) {
    for (const offset of [5000000, 1700000000]) {
      const y = f(Int32Array.from(small, (value) => value + offset));
      assert.equal(y.dtype, 'float32', name);
      assertClose(y, f(Float32Array.from(small)), 1e-5);
    }
  }
  const turn = 2 * Math.PI;
  const phase = 1700000001 - turn * Math.round(1700000001 / turn);
  assertClose(ag.unwrap(Int32Array.of(0, 1700000001)), tf.tensor([0, phase]), 1e-6);
});

test('lfilter in pieces gives what it gives at once', () => {
  const random = seeded(4);
  const x = ag.tensor(random.values(2 * 900), [2, 900], 'float64');
  for (const [b, a] of [
    [[3], [2]],
    [[1], [2, -1]],
    [
      [1, 0.5, 0.2, 0.1],
      [2, -1, 0.3],
    ],
    [random.values(400), [2]],
  ]) {
    let state = ag.cast(tf.zeros([2, Math.max(b.length, a.length) - 1]), 'float64');
    const pieces = tf.split(x, [1, 0, 7, 800, 92], 1).map((piece) => {
      const [y, next] = ag.lfilter(b, a, piece, { state });
      state = next;
      return y;
    });
    assertClose(tf.concat(pieces, 1), ag.lfilter(b, a, x), 1e-12);
  }
  assert.throws(() => ag.lfilter([1], [1, 0.5], x, { state: [0] }), /Lfilter: state .*\[2,1\]/);
});

test('a NaN passes from the state of a filter without feedback', () => {
  const [y, state] = ag.lfilter([1, 1], [1], [Number.NaN, 1, 2], { state: [0] });
  assert.deepEqual([y.arraySync(), state.arraySync()], [[Number.NaN, Number.NaN, 3], [2]]);
});
