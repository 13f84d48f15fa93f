// The array functions against NumPy; fixtures/arrays.py has the pairs of calls.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';

const { inputs, cases } = JSON.parse(
  readFileSync(new URL('fixtures/arrays.json', import.meta.url)),
);

for (const [call, { dtype, shape, values }] of Object.entries(cases)) {
  test(call, () => {
    const tensors = Object.values(inputs).map((x) =>
      ag.tensor(x.values.map(Number), x.shape, x.dtype),
    );
    const actual = new Function('tf', 'ag', ...Object.keys(inputs), `return ${call}`)(
      tf,
      ag,
      ...tensors,
    );
    assertTensor(actual, dtype, shape, values.map(Number), 1e-14);
  });
}

test('logarithms of exact powers are exact', () => {
  const exponents = Array.from({ length: 11 }, (_, i) => i);
  assert.deepEqual(ag.log10(exponents.map((n) => 10 ** n)).arraySync(), exponents);
  assert.deepEqual(ag.log2(exponents.map((n) => 2 ** n)).arraySync(), exponents);
});

test('item gives the one value', () => {
  assert.equal(ag.item(tf.tensor([[0.5]])), 0.5);
  assert.equal(ag.item(ag.less(1, 2)), true);
  assert.deepEqual(ag.item(tf.complex(1, 2)), { re: 1, im: 2 });
  assert.throws(() => ag.item([1, 2]), /item: .*shape \[2\]/);
});

test('bad arguments are refused by name', () => {
  assert.throws(() => ag.arange(0, 1, 0), /arange: step/);
  assert.throws(() => ag.full([1], { re: 1, im: 1 }, 'float32'), /full: .*complex/);
  assert.throws(() => ag.vdot([1, 2], [1]), /vdot: .*same size/);
  assert.throws(() => ag.roll([1, 2], 0.5), /roll: .*whole/);
  assert.throws(() => ag.diff(1), /diff: axis -1/);
  assert.throws(() => ag.unwrap({ re: 1, im: 1 }), /Unwrap: needs real/);
});

/** By the definition. */
function convolved(signal, kernel) {
  const full = new Float64Array(signal.length + kernel.length - 1);
  for (const [i, sample] of signal.entries())
    for (const [k, tap] of kernel.entries()) full[i + k] += sample * tap;
  return full;
}

const wave = (length, step) => Float64Array.from({ length }, (_, i) => Math.sin(i * step) + 1.5);

test('in convolve, a NaN or infinity reaches only the outputs that it touches', () => {
  for (const bad of [Number.NaN, Infinity]) {
    for (const [signal, kernel] of [
      [wave(9000, 0.3).with(5000, bad), wave(400, 0.7)],
      [wave(3000, 0.3), wave(400, 0.7).with(7, bad)],
      [wave(20, 0.3), wave(5, 0.7).with(2, bad)],
    ]) {
      const expected = convolved(signal, kernel);
      const both = ag.convolve([wave(signal.length, 1), signal], kernel);
      assertTensor(tf.unstack(both)[1], 'float64', [expected.length], expected, 1e-13);
    }
  }
  assert(
    ag
      .convolve(wave(50, 1).with(9, Number.NaN), [1, 1], { method: 'fft' })
      .dataSync()
      .every(Number.isNaN),
  );
});

test('convolve of whole numbers is exact', () => {
  const counts = (length, most) => Int32Array.from({ length }, (_, i) => (i * i) % most);
  const spiked = counts(3000, 2).with(0, 2 ** 31 - 1);
  for (const [signal, kernel, Result] of [
    [counts(3000, 7), counts(900, 3), Float32Array],
    [Float64Array.from(spiked), counts(900, 2).with(0, 2 ** 20), Float64Array],
  ]) {
    const expected = Result.from(convolved(signal, kernel));
    assert.deepEqual(ag.convolve(signal, kernel).dataSync(), expected);
  }
  const ones = ag.convolve(tf.ones([3000]), tf.ones([900]), { mode: 'valid' });
  assert(ones.dataSync().every((count) => count === 900));
});
