// The gradients of svd, qr, pinv, lstsq and the generalised eigh, against central differences.
import assert from 'node:assert/strict';
import * as linalg from 'tfjs-backend-argand/linalg';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { BOTH, checkGradients, complexOf, MIXED, realOf } from './support/slopes.mjs';

const KINDS = [realOf, complexOf];
const SHAPES = [
  [4, 3],
  [3, 3],
  [2, 4],
  [3, 1],
  [1, 1],
];

const slopeOf = (f, x) => tf.grad((a) => tf.sum(ag.sin(ag.real(f(a)))))(x);
const columns = (x, first, count) =>
  tf.slice(x, x.shape.map(() => 0).with(-1, first), x.shape.with(-1, count));
const adjoint = (x) => ag.matMul(x, ag.eye(x.shape.at(-2)), { adjointA: true });
const projector = (v) => ag.matMul(v, v, { adjointB: true });
const flat = (...parts) => tf.concat(parts.map((x) => ag.cast(tf.reshape(x, [-1]), 'complex128')));
const thinSvd = (a) => linalg.svd(a, { fullMatrices: false });
const recomposed = ([u, s, vh]) => ag.matMul(ag.mul(u, tf.expandDims(s, -2)), vh);
const polar = (a) => {
  const [u, , vh] = thinSvd(a);
  return ag.matMul(u, vh);
};

const diagonal = (values, m, n) =>
  tf.tensor(
    Array.from({ length: m }, (_, i) =>
      Array.from({ length: n }, (_, j) => (i === j ? values[i] : 0)),
    ),
  );

/** Two matrices whose singular values are near 8, 4 and 1.5. */
const apart = (of, m, n) => ag.add(ag.mul(of(2, m, n), 0.4), diagonal([8, -4, 1.5], m, n));

test('gradients of svd, reduced and full', () => {
  for (const of of KINDS) {
    for (const [m, n] of SHAPES) {
      const [a, k] = [apart(of, m, n), Math.min(m, n)];
      checkGradients((x) => flat(...thinSvd(x).map(ag.abs2)), [a]);
      checkGradients((x) => recomposed(thinSvd(x).map((y, i) => (i === 1 ? ag.sin(y) : y))), [a]);
      checkGradients(
        (x) => {
          const [u, s, vh] = linalg.svd(x);
          const spans = [u, adjoint(vh)].map((y) => projector(columns(y, k, y.shape[1] - k)));
          return flat(s, projector(columns(u, 0, 1)), ...spans);
        },
        [a],
      );
    }
  }
  checkGradients((x) => flat(...thinSvd(x)), [apart(realOf, 4, 3)]);
});

test('a loss that is smooth at equal or zero singular values has its gradient there', () => {
  const lastOfV = (a) => projector(columns(adjoint(thinSvd(a)[2]), 2, 1));
  const best = (a) => {
    const [u, s, vh] = thinSvd(a);
    return recomposed([columns(u, 0, 1), columns(s, 0, 1), tf.slice(vh, 0, 1)]);
  };
  for (const dtype of ['float32', 'complex64']) {
    const matrix = (...values) => ag.cast(diagonal(values, 4, 3), dtype);
    checkGradients(polar, [matrix(2, 2, 2)]);
    checkGradients((a) => projector(columns(thinSvd(a)[0], 0, 2)), [matrix(2, 2, 0)]);
    checkGradients(lastOfV, [matrix(3, 3, 0)]);
    checkGradients(best, [matrix(3, 0, 0)]);
  }
  checkGradients((a) => recomposed(thinSvd(a)), [diagonal([3, 1, 0], 3, 3)]);
  checkGradients((a) => recomposed(thinSvd(a)), [tf.zeros([1, 1])]);
  const tied = diagonal([2, 2, 0], 4, 3);
  assertClose(
    slopeOf((a) => linalg.svd(a)[1], tied),
    slopeOf(linalg.svdvals, tied),
  );
});

test('a gradient of svd that the matrix does not determine is an Error', () => {
  const lost = /gradient of svd: the matrix has singular values that are equal or 0/;
  const shuffled = (f) => (a) => ag.mul(f(a), realOf(...f(a).shape));
  const first = (a) => projector(columns(thinSvd(a)[0], 0, 1));
  const whole = (a) => recomposed(thinSvd(a));
  for (const [f, a] of [
    [first, tf.eye(3)],
    [whole, tf.eye(3)],
    [whole, diagonal([2, 0], 3, 2)],
    [whole, ag.cast(diagonal([2, 0], 2, 2), 'complex64')],
    [polar, diagonal([2, 0], 2, 3)],
  ])
    assert.throws(() => slopeOf(shuffled(f), a), lost);
  assert.throws(() => slopeOf((a) => thinSvd(a)[0], complexOf(3, 2)), /svd: .*phase/);
  for (const f of [(a) => linalg.svd(a)[0], (a) => linalg.qr(a, { mode: 'complete' })[0]])
    assert.throws(() => slopeOf(shuffled(f), realOf(4, 2)), /gradient of (svd|qr): .*reduced form/);
});

test('gradients of qr, reduced and complete', () => {
  for (const of of KINDS) {
    for (const [m, n] of SHAPES) {
      const [a, k] = [apart(of, m, n), Math.min(m, n)];
      checkGradients((x) => flat(...linalg.qr(x)), [a]);
      checkGradients(
        (x) => {
          const [q, r] = linalg.qr(x, { mode: 'complete' });
          return flat(columns(q, 0, k), projector(columns(q, k, m - k)), r);
        },
        [a],
      );
    }
  }
});

test('a rank-deficient qr has a gradient only where its factors are determined', () => {
  const tall = tf.tensor([1, 2, 1, 2, 4, 0, -1, -2, 3, 3, 6, 1], [4, 3]);
  checkGradients(
    (a) => flat(columns(linalg.qr(a)[0], 0, 1), tf.slice(linalg.qr(a)[1], 0, 1)),
    [tall],
  );
  checkGradients((a) => flat(...linalg.qr(a)), [tf.tensor([1, 2, 2, 4], [2, 2])]);
  const product = (a) => tf.slice(ag.matMul(...linalg.qr(a)), [2, 1], [1, 1]);
  for (const [f, a] of [
    [(x) => linalg.qr(x)[0], tall],
    [(x) => linalg.qr(x)[0], tf.tensor([0, 1, 2, 0, 3, 5], [2, 3])],
    [product, diagonal([1, 0], 3, 2)],
  ])
    assert.throws(() => slopeOf(f, a), /gradient of qr: the matrix is rank-deficient/);
});

test('gradients of pinv and lstsq, also with large values cut off', () => {
  for (const rcond of [undefined, 0.32, 0.75]) {
    for (const [m, n] of SHAPES) {
      for (const of of KINDS) checkGradients((a) => linalg.pinv(a, { rcond }), [apart(of, m, n)]);
      for (const [ofA, ofB] of MIXED)
        checkGradients((a, b) => linalg.lstsq(a, b, { rcond }), [apart(ofA, m, n), ofB(m)]);
    }
  }
  checkGradients(linalg.lstsq, [apart(realOf, 4, 3), realOf(3, 1, 4, 2)]);
  checkGradients(linalg.pinv, [diagonal([2, 2, 2], 4, 3)]);
});

test('gradients of pinv and lstsq among matrices of a lower rank', () => {
  const product = (left, right) => ag.matMul(ag.mul(left, Float64Array.of(1)), right);
  for (const of of KINDS) {
    for (const [m, n] of [
      [4, 3],
      [3, 3],
      [3, 5],
    ]) {
      const factors = [apart(of, m, 2), ag.div(apart(of, 2, n), 8)];
      checkGradients((x, y) => linalg.pinv(product(x, y)), factors);
      checkGradients((x, y, b) => linalg.lstsq(product(x, y), b), [...factors, of(m, 2)]);
    }
  }
  assertClose(slopeOf(linalg.pinv, tf.zeros([2, 1])), [0, 0]);
});

test('gradients of the generalised eigh, and of an upper Cholesky factor', () => {
  const definite = (of, ...batch) => ag.add(of(...batch, 3, 3), ag.mul(ag.eye(3), 4));
  for (const [ofA, ofB] of MIXED) {
    const operands = [apart(ofA, 3, 3), definite(ofB, 2, 1)];
    checkGradients(linalg.eigvalsh, operands);
    checkGradients((a, b) => flat(...linalg.eigh(a, b).map(ag.abs2)), operands);
    for (const upper of BOTH)
      checkGradients((a) => linalg.cholesky(a, { upper }), [definite(ofA, 2)]);
  }
  const tied = [diagonal([1, 2, 9], 3, 3), diagonal([1, 2, 3], 3, 3)];
  checkGradients((a, b) => projector(columns(linalg.eigh(a, b)[1], 0, 2)), tied);
  const first = (b) => tf.slice(linalg.eigh(tied[0], b)[1], [0, 0], [2, 1]);
  assert.throws(() => slopeOf(first, tied[1]), /gradient of eigh: .*equal within rounding/);
});

test('the gradients of factors have gradients', () => {
  const functions = [
    polar,
    linalg.svdvals,
    (a) => linalg.qr(a)[0],
    (a) => linalg.pinv(a, { rcond: 0.32 }),
    (a) => linalg.lstsq(a, ag.cast(tf.range(0, 4), 'float64')),
  ];
  for (const of of KINDS)
    for (const f of functions) checkGradients((a) => slopeOf(f, a), [apart(of, 4, 3)]);
});

test('empty matrices have empty gradients', () => {
  const functions = [(a) => flat(...linalg.svd(a)), (a) => flat(...linalg.qr(a)), linalg.pinv];
  for (const shape of [
    [0, 3, 2],
    [1, 0],
    [0, 1],
    [0, 0],
  ]) {
    const solution = (a) => linalg.lstsq(a, tf.ones([shape.at(-2)]));
    for (const f of [...functions, solution])
      assert.deepEqual(slopeOf(f, tf.zeros(shape)).shape, shape);
  }
});
