// upfirdn with filters that are long enough to go by convolutions, against a plain loop.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

/** Up, down, taps and samples. */
const PROBLEMS = [
  [1, 1, 1501, 3000],
  [1, 1, 3000, 700],
  [3, 1, 2000, 1500],
  [1, 4, 1999, 6001],
  [3, 2, 2503, 3001],
  [4, 6, 4001, 4000],
];

/** Calls `visit(m, k, j)` wherever tap k joins sample j to output m, and counts the outputs. */
function eachTerm([up, down, taps, samples], visit) {
  const outputs = Math.ceil(((samples - 1) * up + taps) / down);
  for (let m = 0; m < outputs; m++) {
    let j = Math.min(Math.floor((m * down) / up), samples - 1);
    for (; j >= 0 && m * down - j * up < taps; j--) visit(m, m * down - j * up, j);
  }
  return outputs;
}

/** Holds each output to the size of its own terms. */
function assertFiltered(actual, problem, h, x, tolerance) {
  const [sums, sizes] = listOf(2, () => new Float64Array(actual.length));
  const outputs = eachTerm(problem, (m, k, j) => {
    sums[m] += h[k] * x[j];
    sizes[m] += Math.abs(h[k] * x[j]);
  });
  assert.equal(actual.length, outputs);
  const isRight = (sum, m) =>
    Number.isFinite(sum)
      ? Math.abs(actual[m] - sum) <= tolerance * sizes[m]
      : Object.is(actual[m], sum);
  assert.equal(
    sums.findIndex((sum, m) => !isRight(sum, m)),
    -1,
    `${problem}`,
  );
}

for (const [dtype, tolerance] of Object.entries({ float32: 2 ** -15, float64: 2 ** -36 })) {
  test(`a long ${dtype} filter keeps quiet stretches, and a NaN reaches only its own outputs`, () => {
    const random = seeded(1);
    for (const problem of PROBLEMS) {
      const [up, down, taps, samples] = problem;
      const [h, noise] = [random.values(taps), random.values(samples)];
      const rows = [
        noise.map((value, j) => (j < 100 ? value : value * 2 ** -30)),
        noise.with(random.integer(0, samples - 1), Number.NaN),
        noise.with(random.integer(0, samples - 1), 1 / 0),
      ];
      const fn = (x) => ag.upfirdn(h, x, { up, down });
      const [x, compiled] = [ag.tensor(rows, undefined, dtype), ag.compile(fn, { strict: true })];
      const y = fn(x);
      for (const [row, values] of tf.unstack(y).entries())
        assertFiltered(values.dataSync(), problem, h, rows[row], tolerance);
      for (let call = 0; call < 3; call++) assertClose(compiled(x), y, 0);
      compiled.dispose();
    }
  });
}

test('a long filter of whole numbers gives exact sums', () => {
  const random = seeded(2);
  for (const problem of PROBLEMS) {
    const [up, down, ...lengths] = problem;
    const [h, x] = lengths.map((length) => listOf(length, () => random.integer(-50, 50)));
    assertFiltered(ag.upfirdn(h, tf.tensor(x), { up, down }).dataSync(), problem, h, x, 0);
  }
});

test('a long filter has the gradients of its sums', () => {
  const random = seeded(3);
  for (const problem of [...PROBLEMS, [2, 3, 61, 60000]]) {
    const [up, down, taps, samples] = problem;
    const outputs = eachTerm(problem, () => {});
    const [h, x, dy] = [taps, 2 * samples, 2 * outputs].map(random.values);
    const [dh, dx] = [new Float64Array(taps), new Float64Array(2 * samples)];
    for (const row of [0, 1]) {
      eachTerm(problem, (m, k, j) => {
        dh[k] += dy[row * outputs + m] * x[row * samples + j];
        dx[row * samples + j] += dy[row * outputs + m] * h[k];
      });
    }
    const slopes = tf.grads((h, x) => ag.upfirdn(h, x, { up, down }))(
      [tf.tensor(h), tf.tensor(x, [2, samples])],
      tf.tensor(dy, [2, outputs]),
    );
    assertClose(slopes[0], dh, 1e-6, `taps of ${problem}`);
    assertClose(slopes[1], dx, 2e-6, `samples of ${problem}`);
  }
});
