import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { layers } from '@tensorflow/tfjs-layers';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';
import { plainScan } from './support/random_graphs.mjs';

const random = seeded(8);
const noise = (...shape) => tf.tensor(random.values(tf.util.sizeFromShape(shape)), shape);
const twice = (x) => [x, x];
const cellOf = (w) => (h, x) => twice(tf.tanh(tf.add(x, tf.matMul(h, w))));
const runningSum = (sum, x) => twice(ag.add(sum, x));
const stepsOf = (f) => f.explain().split('\n').slice(1);

function warningsOf(work) {
  const warn = mock.method(console, 'warn', () => {});
  try {
    work();
    return warn.mock.calls.map((call) => call.arguments[0]);
  } finally {
    warn.mock.restore();
  }
}

test('scan runs its step once, and gives the bits of the plain loop', () => {
  const [cell, h, xs] = [cellOf(noise(6, 6)), noise(2, 6), noise(300, 2, 6)];
  for (const reverse of [false, true]) {
    const step = mock.fn(cell);
    const got = ag.scan(step, h, xs, { reverse });
    assert.equal(step.mock.callCount(), 1);
    for (const [k, want] of plainScan(cell, h, xs, { reverse }).entries())
      assertClose(got[k], want, 0);
  }
});

test('scan takes structures of any dtype, whatever the order of their keys', () => {
  const step = ({ z, count }, [turn]) => [
    { count: ag.add(count, 1), z: ag.mul(z, turn) },
    { level: ag.real(z), nothing: null },
  ];
  const first = { z: ag.ones([], 'complex128'), count: tf.scalar(0, 'int32') };
  const [last, ys] = ag.scan(step, first, [ag.tensor([0, 1, 2, 0, 0, 1], [3], 'complex128')]);
  assert.deepEqual([ag.item(last.z), ag.item(last.count)], [{ re: -2, im: 0 }, 3]);
  assert.deepEqual(
    [ys.level.dtype, ys.level.arraySync(), ys.nothing],
    ['float64', [1, 0, 0], null],
  );
  assert.deepEqual(
    ag.scan((_, x) => [null, tf.neg(x)], null, tf.tensor([1, 2]))[1].arraySync(),
    [-1, -2],
  );
});

test('without slices, scan gives the carry and empty stacks, also under a tape', () => {
  const loop = (carry) => ag.scan((c, x) => [c, tf.stack([c, x])], carry, tf.ones([0, 3]));
  const check = (carry) => {
    const [last, ys] = loop(carry);
    assert.deepEqual([last.arraySync(), ys.shape], [carry.arraySync(), [0, 2, 3]]);
    return last;
  };
  check(noise(3));
  assertClose(tf.grad(check)(noise(3)), [1, 1, 1]);
});

test('scan has the gradient of the plain loop', () => {
  const args = [noise(3, 3), noise(1, 3), noise(9, 1, 3)];
  const gradientsBy = (scan) =>
    tf.grads((w, h, xs) => tf.square(scan(cellOf(w), h, xs, { reverse: true })[1]))(args);
  const expected = gradientsBy(plainScan);
  for (const [k, got] of gradientsBy(ag.scan).entries()) assertClose(got, expected[k]);
});

test('in a compiled function, scan is one step that follows the variables of its step', () => {
  const gain = tf.variable(tf.scalar(1));
  const step = (sum, x) => runningSum(sum, tf.mul(x, gain));
  const f = ag.compile((xs) => ag.scan(step, tf.scalar(0), xs)[0], { strict: true });
  for (let value = 1; value < 6; value++) {
    gain.assign(tf.scalar(value));
    assertClose(f(tf.ones([1000])), [1000 * value], 0);
  }
  assert.match(stepsOf(f).join(), /^ {2}Scan: [^:]*$/);
  tf.dispose(gain);
  f.dispose();
});

test("a step may not read a compiled function's argument, even by way of a result", () => {
  const loop = (x) => ag.scan((c) => twice(ag.add(c, ag.item(tf.neg(x)))), x, tf.ones([2]))[0];
  const f = ag.compile(loop, { strict: true });
  warningsOf(() => {
    assertClose(f(tf.scalar(3)), [-3]);
    assert.throws(() => f(tf.scalar(4)), /reads values that depend on an argument/);
  });
  f.dispose();
});

test('a step that cannot be replayed runs for each slice, with one warning', () => {
  const total = tf.variable(tf.scalar(0));
  const assigning = (c, x) => {
    total.assign(tf.add(total, x));
    return [c, total];
  };
  const xs = tf.tensor([1, 2, 3]);
  const warnings = warningsOf(() => {
    assertClose(ag.scan(assigning, null, xs)[1], [1, 3, 6], 0);
    assertClose(ag.scan(assigning, null, xs)[1], [7, 9, 12], 0);
    const [, draws] = ag.scan((c) => [c, tf.randomUniform([])], null, xs);
    assert.equal(new Set(draws.dataSync()).size, 3);
  });
  assert.deepEqual(
    warnings.map((warning) => warning.split('because ')[1]),
    ['it assigns a variable.', 'it draws random numbers without a seed.'],
  );
  total.dispose();
});

test('a layer may make its weights in the first step', () => {
  const dense = layers.dense({ units: 4 });
  const step = mock.fn((h, x) => twice(dense.apply(tf.add(h, x))));
  const [h, xs] = [noise(1, 4), noise(20, 1, 4)];
  const [got] = ag.scan(step, h, xs);
  assert.equal(step.mock.callCount(), 2);
  assertClose(got, plainScan(step, h, xs, {})[0], 0);
  dense.dispose();
});

test('scan runs in a stream', () => {
  const process = (x, sum) => {
    const [last, sums] = ag.scan(runningSum, sum, tf.transpose(x));
    return [tf.transpose(sums), last];
  };
  const stream = ag.createStream(process, { frameStep: 4, state: [tf.zeros([1])] });
  const output = new Float32Array(11);
  stream.process([new Float32Array(11).fill(1)], [output]);
  assert.deepEqual([...output.subarray(stream.latency)], [1, 2, 3, 4, 5, 6, 7, 8]);
  stream.dispose();
});

test('scan names what is wrong', () => {
  const [one, xs] = [tf.ones([2]), tf.ones([9, 2])];
  const lookUp = (c, i) => [c, tf.gather(one, i)];
  for (const [call, message] of [
    [
      () => ag.scan((c, x) => [tf.concat([c, x]), x], one, xs),
      /carry from float32\[2\] to .*\[4\]/,
    ],
    [() => ag.scan((c, x) => [{ b: c.a }, x], { a: one }, xs), /carry\.a from .* to undefined/],
    [() => ag.scan(runningSum, one, [xs, tf.ones([8])]), /lengths 9 and 8/],
    [() => ag.scan(runningSum, 0, xs), /the carry must be made of tensors, not 0/],
    [() => ag.scan(runningSum, one, tf.scalar(1)), /needs an axis/],
    [() => ag.scan((c) => c, one, xs), /must return \[carry, y\], not a tensor/],
    [() => ag.scan(lookUp, one, tf.tensor([0, 1, 2], [3], 'int32')), /GatherV2: .* 2 is not in/],
  ]) {
    assert.throws(call, message);
  }
});

test('profile times the steps of explain, and assigns nothing', () => {
  const count = tf.variable(tf.scalar(0));
  const f = ag.compile((x) => {
    count.assign(tf.add(count, 1));
    return tf.sum(tf.matMul(x, x), 0);
  });
  const x = noise(32, 32);
  const times = f.profile(x);
  assert.deepEqual(
    times.map(({ step }) => `  ${step}`),
    stepsOf(f),
  );
  assert(times.length >= 3 && times.every(({ ms }) => ms > 0 && Number.isFinite(ms)));
  const calls = ag.item(count);
  f.profile(x);
  assert.equal(ag.item(count), calls);
  f.dispose();
  count.dispose();

  const reading = ag.compile((y) => ag.item(tf.sum(y)));
  warningsOf(() =>
    assert.throws(() => reading.profile(x), /profile: .* no program, because it reads/),
  );
  reading.dispose();
});

test('equal calls are made once, and opaque steps are marked', () => {
  const repeating = ag.compile((x) => [1, 1, 0].map((axis) => tf.cumsum(tf.neg(x), axis)));
  assert.deepEqual(
    repeating.profile(noise(4, 5)).map(({ step }) => step.match(/\w+/)[0]),
    ['Neg', 'Cumsum', 'Cumsum'],
  );
  repeating.dispose();
  const sparse = ag.compile((indices) => tf.sparse.sparseReshape(indices, [2, 3], [6]));
  assert.match(
    sparse.profile(tf.tensor([[1, 2]], [1, 2], 'int32'))[0].step,
    /^SparseReshape \(opaque\): /,
  );
  sparse.dispose();
});
