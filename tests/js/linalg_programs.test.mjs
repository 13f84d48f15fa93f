// Linear algebra as steps of a program, beside the eager calls, which linalg.test.mjs checks.
import assert from 'node:assert/strict';
import * as linalg from 'tfjs-backend-argand/linalg';
import { ag, tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { compileTest } from './support/compile_test.mjs';
import { assertNoGarbage } from './support/garbage.mjs';

const STRICT = { strict: true };
const FLOATS = ['float32', 'float64', 'complex64', 'complex128'];

/** Hermitian and positive definite, so that every function takes them. */
function matricesOf(dtype, seed, [count, n] = [2, 3]) {
  const part = (offset) => tf.randomUniform([count, n, n], -3, 3, 'float32', 2 * seed + offset);
  const isReal = !dtype.startsWith('complex');
  const x = isReal ? ag.round(part(0)) : tf.complex(part(0), part(1));
  const a = ag.add(ag.matMul(x, x, { adjointB: true }), ag.mul(ag.eye(n), seed + 1));
  return dtype === 'bool'
    ? tf.tile(tf.cast(tf.eye(n, n, [1]), dtype), [count, 1, 1])
    : ag.cast(a, dtype);
}

function assertSameBits(actual, expected, what) {
  const contents = (x) => [x.dtype, x.shape, Array.from(x.dataSync())];
  assert.deepEqual([actual].flat().map(contents), [expected].flat().map(contents), what);
}

const NORM_ORDERS = [undefined, 1, -1, 2, -2, Infinity, 'fro', 'nuc'];
const FUNCTIONS = new Map(Object.entries(linalg).filter(([, f]) => typeof f === 'function'));
const ofOneMatrix = (names) => names.split(' ').map((name) => [name, FUNCTIONS.get(name)]);
const firstColumn = (a) => tf.slice(a, [0, 0, 0], [1, -1, 1]);

const WITH_GRADIENTS = [
  ...ofOneMatrix('inv det slogdet cholesky svdvals eigvalsh eigh pinv qr svd'),
  ['lstsq', (a) => linalg.lstsq(tf.slice(a, [0, 0, 0], [-1, -1, 2]), a)],
  ['lstsq, cut off', (a) => linalg.lstsq(a, [1, 2, 3], { rcond: 0.3 })],
  ['pinv, cut off', (a) => linalg.pinv(a, { rcond: 0.3 })],
  ['cholesky, upper', (a) => linalg.cholesky(a, { upper: true })],
  ['eigh, generalised', (a) => linalg.eigh(tf.diag(tf.tensor([1, 2, 4])), a)],
  ['eigvalsh, generalised', (a) => linalg.eigvalsh(a, ag.add(a, ag.eye(3)))],
  ['svd, thin', (a) => linalg.svd(firstColumn(a), { fullMatrices: false })],
  ['svd, full', (a) => linalg.svd(tf.slice(a, [0, 0, 0], [-1, 2, -1]))],
  ['solve', (a) => linalg.solve(a, firstColumn(a))],
  ['solve for a constant vector', (a) => linalg.solve(a, [1, 2, 3])],
  ['solveTriangular', (a) => linalg.solveTriangular(a, a)],
  ['solveTriangular, lower', (a) => linalg.solveTriangular(a, a, { lower: true })],
  ...NORM_ORDERS.map((ord) => [`norm ${ord}`, (a) => linalg.norm(a, { ord, axis: [1, 2] })]),
  ...[0, 3].map((ord) => [`norm of vectors, ${ord}`, (a) => linalg.norm(a, { ord, axis: 1 })]),
];
const CALLS = [
  ...WITH_GRADIENTS,
  ...ofOneMatrix('matrixRank eig eigvals'),
  ['matrixRank, with tol', (a) => linalg.matrixRank(a, { tol: 9 })],
  ['qr, complete', (a) => linalg.qr(firstColumn(a), { mode: 'complete' })],
];

compileTest('the calls here cover every function', () => {
  const covered = CALLS.map(([name]) => name.match(/\w+/)[0]);
  assert.deepEqual(new Set(covered), new Set(FUNCTIONS.keys()));
});

/** The first calls run the function itself, and the later ones must be replays. */
function assertReplays(compile, f, operandOf, what) {
  const compiled = compile(f, STRICT);
  for (let seed = 0; seed < 5; seed++) {
    const a = operandOf(seed);
    assertSameBits(compiled(a), f(a), what);
  }
  assert(compiled.runs <= 2, what);
  assert.doesNotMatch(compiled.explain(), /opaque/, what);
}

for (const [name, f] of CALLS) {
  compileTest(`${name} has the same bits in a program and in a loop`, ({ compile, warnings }) => {
    for (const dtype of ['bool', 'int32', ...FLOATS]) {
      assertReplays(compile, f, (seed) => matricesOf(dtype, seed), dtype);
      const slices = [1, 2, 3].map((seed) => matricesOf(dtype, seed));
      const [, stacks] = ag.scan((_, a) => [null, [f(a)].flat()], null, tf.stack(slices));
      const each = slices.map((a) => [f(a)].flat());
      const expected = stacks.map((_, k) => tf.stack(each.map((results) => results[k])));
      assertSameBits(stacks, expected, dtype);
    }
    assert.deepEqual(warnings(), []);
  });
}

/** It does not depend on the phases of eigenvectors. */
const lossOf = (results) =>
  [results]
    .flat()
    .map((y) => tf.sum(ag.cast(ag.sin(ag.abs2(y)), 'float32')))
    .reduce((total, term) => tf.add(total, term));

for (const [name, f] of WITH_GRADIENTS) {
  compileTest(`the gradient of ${name} has the same bits in a program`, ({ compile }) => {
    const gradient = (a) => tf.grad((x) => lossOf(f(x)))(a);
    for (const dtype of FLOATS)
      assertReplays(compile, gradient, (seed) => matricesOf(dtype, seed), dtype);
  });
}

compileTest("a program of eigh's gradient serves equal eigenvalues too", ({ compile }) => {
  const gradient = (a) =>
    tf.grad((x) => {
      const span = tf.slice(linalg.eigh(x)[1], [0, 0], [3, 2]);
      return tf.sum(tf.mul(tf.matMul(span, span, false, true), tf.reshape(tf.range(0, 9), [3, 3])));
    })(a);
  assertReplays(compile, gradient, (seed) => tf.diag(tf.tensor([1, seed < 3 ? 2 : 1, 5])));
});

compileTest('a step refuses a gradient that only a later matrix lacks', () => {
  const matrices = tf.tensor([3, 1, 1, 2, 0, 1, 1, 0, 2, 0, 3, 0], [2, 3, 2]);
  const inLoop = (f, xs) => () =>
    ag.scan((_, a) => [null, tf.grad((x) => tf.sum(f(x)))(a)], null, xs);
  assert.throws(
    inLoop((a) => linalg.qr(a)[0], matrices),
    /gradient of qr: .*rank-deficient/,
  );
  assert.throws(
    inLoop((a) => linalg.svd(a)[0], matrices),
    /gradient of svd: .*equal or 0/,
  );
  assert.throws(
    inLoop((a) => linalg.svd(a)[0], tf.reshape(matrices, [3, 4, 1])),
    /reduced form/,
  );
});

compileTest('a norm near the limits of scaling has the same bits in a program', ({ compile }) => {
  for (const scale of [2 ** 450, 2 ** -402]) {
    const rows = (seed) =>
      ag.mul(ag.cast(tf.randomUniform([50, 99], 0, 3, 'float32', seed), 'float64'), scale);
    assertReplays(compile, (x) => linalg.norm(x, { axis: 1 }), rows);
  }
});

compileTest('empty operands and results are steps too', ({ compile }) => {
  const f = (a) => [
    linalg.solve(a, tf.zeros([3, 0])),
    ag.add(linalg.det(tf.slice(a, [0, 0, 0], [2, 0, 0])), linalg.det(a)),
  ];
  assertReplays(compile, f, (seed) => matricesOf('float32', seed));
});

compileTest('constants fold, equal calls merge, and explain names the function', ({ compile }) => {
  const weights = tf.variable(tf.tensor([2, 0, 0, 4], [2, 2]));
  const f = compile(
    (a) => [linalg.solve(a, linalg.inv(weights)), linalg.det(a), linalg.det(a)],
    STRICT,
  );
  for (let call = 0; call < 3; call++) assertClose(f(tf.eye(2))[0], [0.5, 0, 0, 0.25]);
  assert.deepEqual(f.explain().match(/\b(solve|inv|det|extension):/g), ['solve:', 'det:']);
  weights.assign(tf.zeros([2, 2]));
  assert.throws(() => f(tf.eye(2)), /^Error: inv: the matrix is singular\.$/);
  weights.assign(tf.eye(2));
  assertClose(f(tf.eye(2))[0], [1, 0, 0, 1]);
});

compileTest('a step fails as the eager call does, and nothing is lost', ({ compile }) => {
  const total = tf.variable(tf.zeros([2, 1, 1]));
  const f = compile((a) => total.assign(tf.add(total, linalg.inv(a))), STRICT);
  const slope = compile((a) => tf.grad((x) => tf.sum(linalg.slogdet(x)[1]))(a), STRICT);
  const [regular, singular] = [4, 0].map((last) => tf.tensor([2, last], [2, 1, 1]));
  for (let call = 0; call < 3; call++) for (const g of [f, slope]) g(regular);
  const { numTensors, numBytesInWasm } = tf.memory();
  const cause = 'the matrix at index [1] of the batch is singular.';
  assert.throws(() => f(singular), { message: `inv: ${cause}` });
  assert.throws(() => slope(singular), {
    message: `Cannot compute the gradient of slogdet: ${cause}`,
  });
  assert.deepEqual(
    [tf.memory().numTensors, tf.memory().numBytesInWasm],
    [numTensors, numBytesInWasm],
  );
  f(regular);
  assertClose(total, [2, 1]);
  // A compiled function runs itself again after a failure. A loop shows the step's own Error.
  const inLoop = (g) => () => ag.scan((_, a) => [null, g(a)], null, singular);
  assert.throws(inLoop(linalg.inv), { message: 'inv: the matrix is singular.' });
  assert.throws(inLoop(tf.grad((x) => linalg.slogdet(x)[1])), {
    message: 'Cannot compute the gradient of slogdet: the matrix is singular.',
  });
});

compileTest(
  'a function that catches the Error of a singular matrix is not replayed',
  ({ compile, warnings }) => {
    const f = compile((a) => {
      try {
        return linalg.inv(a);
      } catch {
        return linalg.pinv(a);
      }
    });
    for (let call = 0; call < 8; call++) assertClose(f(tf.zeros([1, 1])), [0]);
    assert.match(warnings()[0], /catches the Error/);
  },
);

compileTest('either heap may grow between steps, or during one', ({ compile }) => {
  const [small, large] = [0, 1].map(() => compile((a) => linalg.det(a), STRICT));
  const checkSmall = () => {
    for (const value of [2, 3, 4]) assertClose(small(tf.tensor([[value]])), [value]);
  };
  checkSmall();
  // The larger of these makes the module's heap too large to keep.
  for (const count of [2 ** 20, 2 ** 23 + 1]) {
    const values = tf.range(0, count);
    for (let call = 0; call < 3; call++) {
      const determinants = large(tf.reshape(values, [count, 1, 1]));
      assert(ag.item(tf.all(tf.equal(determinants, values))));
    }
    checkSmall();
  }
});

compileTest('a step reaches addresses above 2 GiB', ({ compile }) => {
  // Their memory is never touched, so they cost only addresses.
  const { wasm } = tf.backend();
  const fillers = [0, 1].map(() => wasm.allocate(0, 2 ** 30 + 2 ** 27));
  try {
    assert(fillers.every((handle) => handle >= 0));
    const f = compile((a) => linalg.det(a), STRICT);
    const values = tf.range(0, 2 ** 22);
    const gaps = [];
    const addressOf = (x) => wasm.bytesOf(tf.backend().store.handleAt(x, 'test'), 0).byteOffset;
    do gaps.push(tf.add(values, 0));
    while (addressOf(gaps.at(-1)) < 2 ** 31);
    const a = tf.reshape(gaps.at(-1), [-1, 1, 1]);
    for (let call = 0; call < 3; call++) assert(ag.item(tf.all(tf.equal(f(a), values))));
  } finally {
    for (const handle of fillers) wasm._releaseTensor(handle);
  }
});

compileTest(
  'a stream solves in each frame, leaves no garbage, and reports a singular matrix',
  () => {
    // The matrix is [[2 + x², 1], [0, 4]], for the first sample x of the frame.
    const unmix = (x, mixing) => {
      const corner = tf.pad(tf.square(tf.slice(x, [0, 0], [1, 1])), [
        [0, 1],
        [0, 1],
      ]);
      return linalg.solve(tf.add(mixing, corner), x);
    };
    const mixing = tf.tensor([2, 1, 0, 4], [2, 2]);
    const stream = ag.createStream(unmix, { frameStep: 8, channels: 2, state: [mixing] });
    const rows = (f) => [0, 1].map((c) => Float32Array.from({ length: 48 }, (_, i) => f(i, c)));
    const [inputs, outputs] = [rows((i, c) => Math.sin(i * i + c)), rows(() => 0)];
    stream.process(inputs, outputs);
    const expected = rows((i, c) => {
      const [first, second] = [inputs[0][i], inputs[1][i] / 4];
      return c === 1 ? second : (first - second) / (2 + inputs[0][i - (i % 8)] ** 2);
    });
    for (const [c, row] of outputs.entries())
      assertClose(tf.tensor(row.slice(stream.latency)), expected[c].slice(0, 48 - stream.latency));

    assertNoGarbage(() => stream.process(inputs, outputs));

    stream.setState(0, [0, 0, 0, 0]);
    assert.throws(() => stream.process(inputs, outputs), /solve: the matrix is singular/);
    stream.reset();
    stream.process(inputs, outputs);
    assert.equal(outputs[1][stream.latency], expected[1][0]);
    stream.dispose();
  },
);
