// Linear algebra against NumPy, whose results fixtures/linalg.py writes, and against its definitions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as linalg from 'tfjs-backend-argand/linalg';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';
import { BOTH, checkGradients, complexOf, MIXED, realOf } from './support/slopes.mjs';

const { inputs, cases } = JSON.parse(
  readFileSync(new URL('fixtures/linalg.json', import.meta.url)),
);

for (const [call, expected] of Object.entries(cases)) {
  test(call, () => {
    const tensors = Object.values(inputs).map((x) =>
      ag.tensor(x.values.map(Number), x.shape, x.dtype),
    );
    const f = new Function('tf', 'ag', 'linalg', ...Object.keys(inputs), `return [${call}].flat()`);
    const results = f(tf, ag, linalg, ...tensors);
    assert.equal(results.length, expected.length);
    for (const [k, { dtype, shape, values }] of expected.entries())
      assertTensor(results[k], dtype, shape, values.map(Number), 1e-12);
  });
}

const adjointTimes = (a, b) => ag.matMul(a, b, { adjointA: true });
const scaledColumns = (u, s) => ag.mul(u, tf.expandDims(s, -2));

for (const dtype of ['float32', 'float64', 'complex64', 'complex128']) {
  test(`random ${dtype} matrices of any rank are their factors' product`, () => {
    const random = seeded(16);
    const tolerance = /32|x64/.test(dtype) ? 5e-6 : 2e-13;
    const draw = (...shape) =>
      ag.cast((/complex/.test(dtype) ? complexOf : realOf)(...shape), dtype);
    const assertNear = (a, b) =>
      assertClose(ag.cast(a, 'complex128'), ag.cast(b, 'complex128'), tolerance);
    const assertOrthonormal = (q) =>
      assertNear(adjointTimes(q, q), tf.eye(q.shape[2], undefined, [2]));
    for (let trial = 0; trial < 12; trial++) {
      const [m, n] = [random.integer(1, 100), random.integer(1, 100)];
      const rank = random.integer(1, Math.min(m, n));
      const a = ag.matMul(linalg.qr(draw(2, m, rank))[0], draw(2, rank, n));

      const [q, r] = linalg.qr(a);
      assertOrthonormal(q);
      assertNear(ag.matMul(q, r), a);
      const [u, s, vh] = linalg.svd(a, { fullMatrices: false });
      assertOrthonormal(u);
      assertNear(ag.matMul(scaledColumns(u, s), vh), a);
      assert.deepEqual(linalg.matrixRank(a).arraySync(), [rank, rank]);

      const gram = adjointTimes(a, a);
      const [w, v] = linalg.eigh(gram);
      assertOrthonormal(v);
      assertNear(ag.matMul(gram, v), scaledColumns(v, w));
      const square = ag.matMul(a, draw(n, m));
      const [values, vectors] = linalg.eig(square);
      assertNear(ag.matMul(square, vectors), scaledColumns(vectors, values));

      const definite = ag.add(gram, ag.mul(ag.eye(n), n));
      const lower = linalg.cholesky(definite);
      assertNear(ag.matMul(lower, lower, { adjointB: true }), definite);
      assertNear(ag.matMul(definite, linalg.solve(definite, gram)), gram);
      const upper = linalg.cholesky(definite, { upper: true });
      assertNear(adjointTimes(upper, upper), definite);

      const metric = ag.add(linalg.inv(definite), ag.eye(n));
      const [ratios, axes] = linalg.eigh(gram, metric);
      assertNear(adjointTimes(axes, ag.matMul(metric, axes)), tf.eye(n, n, [2]));
      assertNear(ag.matMul(gram, axes), scaledColumns(ag.matMul(metric, axes), ratios));
    }
  });
}

test('singular values that nearly coincide do not spoil the vectors', () => {
  for (let n = 17; n < 77; n++) {
    const orthogonal = () => linalg.qr(ag.cast(realOf(n, n), 'float64'))[0];
    const values = Float64Array.from(
      { length: n },
      (_, i) => (2 * i < n ? 2 : 1) + 1e-14 * (i / n),
    );
    const a = ag.matMul(ag.mul(orthogonal(), values), orthogonal());
    const [u, s, vh] = linalg.svd(a);
    assertClose(ag.matMul(scaledColumns(u, s), vh), a, 2e-13);
  }
});

/** Keeps random matrices far from singular. */
const shifted = (a) => ag.add(a, ag.mul(ag.eye(3), 4));

const DOUBLES = [
  (...shape) => ag.cast(realOf(...shape), 'float64'),
  (...shape) => ag.cast(complexOf(...shape), 'complex128'),
];

test('a broadcast matrix is solved for each of its right sides', () => {
  // The batches of a and of b, and the columns of b.
  const problems = [
    [[1, 3], [70, 1], 1],
    [[2, 1, 2], [5, 1], 3],
    [[], [3], 70],
    [[4], [], 2],
  ];
  for (const draw of DOUBLES) {
    for (const [ofA, ofB, columns] of problems) {
      const [a, b] = [
        ag.add(draw(...ofA, 24, 24), tf.mul(tf.eye(24), 20)),
        draw(...ofB, 24, columns),
      ];
      for (const solve of [linalg.solve, linalg.lstsq]) {
        const product = ag.matMul(a, solve(a, b));
        assertClose(product, ag.add(ag.mul(product, 0), b), 1e-12);
      }
    }
  }
});

test('eig is right where the size is a power of two', () => {
  for (const draw of DOUBLES) {
    const a = draw(64, 64);
    const [w, v] = linalg.eig(a);
    assertClose(ag.matMul(a, v), ag.mul(v, w), 1e-12);
    assert.equal(ag.item(linalg.matrixRank(v)), 64);
    assertClose(linalg.eigvals(a), w, 1e-12);
  }
});

test('gradients of solutions', () => {
  for (const [ofA, ofB] of MIXED) {
    checkGradients((a, b) => linalg.solve(shifted(a), b), [ofA(2, 1, 3, 3), ofB(2, 3, 2)]);
    for (const lower of BOTH)
      checkGradients(
        (a, b) => linalg.solveTriangular(shifted(a), b, { lower }),
        [ofA(2, 3, 3), ofB(3)],
      );
  }
});

test('gradients of functions of one matrix, which may read only its lower triangle', () => {
  const functions = [
    linalg.inv,
    linalg.det,
    (a) => ag.add(...linalg.slogdet(a)),
    linalg.cholesky,
    linalg.eigvalsh,
    (a) => {
      const [w, v] = linalg.eigh(a);
      return ag.matMul(scaledColumns(v, ag.sin(w)), v, { adjointB: true });
    },
  ];
  for (const of of [realOf, complexOf]) {
    for (const f of functions) checkGradients((a) => f(shifted(a)), [of(2, 3, 3)]);
    // Differences are inexact where two singular values nearly meet.
    const apart = tf.tensor([8, 0, 0, 0, 3, 0], [2, 3]);
    checkGradients((a) => linalg.svdvals(ag.add(a, apart)), [of(2, 2, 3)]);
    checkGradients((a) => linalg.svdvals(ag.add(a, tf.transpose(apart))), [of(3, 2)]);
  }
});

test('gradients of norms, which are 0 at the origin', () => {
  for (const of of [realOf, complexOf]) {
    for (const ord of [undefined, 1, 3, -1, Infinity])
      checkGradients((x) => linalg.norm(x, { ord, axis: 0 }), [of(3, 2)]);
    for (const ord of ['fro', 'nuc', 2, -2, 1])
      checkGradients((x) => linalg.norm(x, { ord }), [of(3, 2)]);
  }
  for (const ord of [1, 2, 3])
    assertClose(tf.grad((x) => linalg.norm(x, { ord }))(tf.zeros([2])), [0, 0]);
  assertClose(tf.grad((x) => linalg.norm(x, { ord: 0 }))(tf.tensor([3, 0, -1])), [0, 0, 0]);
});

test('gradients have gradients, and the other functions say that they have none', () => {
  const slope = tf.grad((a) => linalg.slogdet(a)[1]);
  assertClose(tf.grad((a) => tf.sum(slope(a)))(tf.tensor([[4]])), [-1 / 16]);
  for (const of of [realOf, complexOf])
    assert.throws(
      () => tf.grad((a) => tf.sum(ag.abs(linalg.eigvals(a))))(of(2, 2)),
      /gradient.*Eigvals/,
    );
});

test('a function is a kernel, and its doubles have their methods', async () => {
  const { kernelNames, result } = await tf.profile(() =>
    linalg.inv(ag.tensor(Float64Array.of(4), [1, 1])),
  );
  assert.deepEqual(kernelNames, ['Inv']);
  assert.deepEqual(result.mul(0.1).arraySync(), [[0.025]]);
});

test('bad input is refused by its cause', () => {
  const gone = tf.eye(2);
  gone.dispose();
  const batch = tf.tensor([1, 0], [2, 1, 1]);
  const notFinite = tf.tensor([1, 0, NaN, 1], [2, 2]);
  for (const [call, message] of [
    [
      () => linalg.solve(batch, [1]),
      /^Error: solve: the matrix at index \[1\] of the batch is singular\.$/,
    ],
    [() => linalg.cholesky(batch), /cholesky: .*\[1\].* not positive definite/],
    [() => linalg.cholesky(notFinite), /cholesky: .*not positive definite/],
    [() => linalg.eigh([[1]], batch), /eigh: the matrix b at index \[1\].* not positive definite/],
    [() => linalg.eigvalsh(tf.eye(2), notFinite), /eigvalsh: the matrix b is not finite/],
    [() => linalg.eigh(tf.eye(2), tf.eye(3)), /eigh: .*b needs 2 rows, not 3/],
    [() => linalg.eigh(tf.eye(2), tf.ones([2, 3])), /eigh: b must be square/],
    [() => linalg.eigh(batch, tf.ones([3, 1, 1])), /eigh: .*broadcast/],
    [() => linalg.pinv(batch, { rcond: NaN }), /pinv: rcond must be a number, not NaN/],
    [() => linalg.lstsq(batch, [1], { rcond: '1' }), /lstsq: rcond must be a number/],
    [() => linalg.matrixRank(batch, { tol: [1] }), /matrixRank: tol must be a number/],
    [() => linalg.cholesky(batch, { upper: 1 }), /cholesky: upper must be one of/],
    [() => linalg.solve(tf.eye(2), [1, 2, 3]), /solve: .*needs 2 rows, not 3/],
    [() => linalg.solve(batch, tf.ones([3, 1, 1])), /solve: .*broadcast/],
    [() => linalg.solve(tf.eye(2), 3), /solve: b must be a vector or matrices/],
    [() => linalg.det(tf.ones([2, 3])), /det: .*square/],
    [() => linalg.inv([1, 2]), /inv: .*rank/],
    [() => linalg.inv([['a']]), /inv: .*strings/],
    [() => linalg.inv(gone), /inv: the tensor is disposed/],
    [() => linalg.svd(tf.ones([100_000, 1])), /svd: .*elements/],
    [() => linalg.qr(batch, { mode: 'r' }), /qr: mode must be/],
    [() => linalg.svd(batch, false), /svd: the options must be an object/],
    [() => linalg.norm(batch, { ord: 1 }), /norm: .*one axis, or two/],
    [() => linalg.norm([1], { ord: 'fro' }), /norm: .*vector/],
    [() => linalg.norm([[1]], { ord: 3 }), /norm: .*matrix/],
  ])
    assert.throws(call, message);
  const { svd, svdvals, pinv, matrixRank, eigh, eigvalsh, eig, eigvals } = linalg;
  for (const [name, f] of Object.entries({
    svd,
    svdvals,
    pinv,
    matrixRank,
    eigh,
    eigvalsh,
    eig,
    eigvals,
  }))
    assert.throws(() => f(notFinite), new RegExp(`${name}: .*NaN`));
});

test('map does not pass its index as the b of eigh', () => {
  assertClose([tf.tensor([[2]]), tf.tensor([[3]])].map(linalg.eigh)[1][0], [3]);
});

test('running out of memory is an Error, and the next call works', () => {
  // The result fits the module's heap, but Eigen's copy in double does not.
  assert.throws(() => linalg.qr(tf.ones([20_000, 1]), { mode: 'complete' }), /qr: out of memory/);
  assertClose(linalg.inv([[2]]), [0.5]);
});

test('removing the backend frees the heap of linear algebra too', () => {
  const program = `
    import * as tf from '@tensorflow/tfjs-core';
    import * as ag from 'tfjs-backend-argand';
    import * as linalg from 'tfjs-backend-argand/linalg';
    const heaps = [];
    WebAssembly.Instance = class extends WebAssembly.Instance {
      constructor(...args) {
        super(...args);
        heaps.push(new WeakRef(Object.values(this.exports).find((x) => x instanceof WebAssembly.Memory)));
      }
    };
    async function liveHeaps() {
      await new Promise((resolve) => setTimeout(resolve, 10));
      gc();
      return heaps.filter((heap) => heap.deref()).length;
    }
    const factory = tf.findBackendFactory('wasm');
    ag.setThreadsCount(1);
    for (const round of [1, 2]) {
      await tf.setBackend('wasm');
      const values = [1, 2].map((n) => ag.item(linalg.det([[n * round]])));
      const during = await liveHeaps();
      tf.removeBackend('wasm');
      console.log(values.join(), during, await liveHeaps());
      tf.registerBackend('wasm', factory);
    }`;
  const printed = execFileSync(process.execPath, [
    '--expose-gc',
    '--input-type=module',
    '--eval',
    program,
  ]);
  assert.equal(`${printed}`, '1,2 1 0\n2,4 1 0\n');
});
