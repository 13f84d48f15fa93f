// Linear algebra at defective, singular, tied and badly scaled inputs, against its definitions.
import assert from 'node:assert/strict';
import * as linalg from 'tfjs-backend-argand/linalg';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';
import { BOTH, checkGradients, complexOf, realOf } from './support/slopes.mjs';

const ROUNDS = Number(process.env.ARGAND_FUZZ_MATRICES ?? 40);

const doubles = (values) => ag.tensor(values, undefined, 'float64');
const square = (n, at) =>
  Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => at(i, j)));
const largest = (x) => Math.max(...ag.abs(x).dataSync());
const slopeOf = (f, x) => tf.grad((a) => tf.sum(ag.real(f(a))))(x);

/** Unlike `assertClose`, it holds each value to its own size. */
function assertEach(actual, expected, tolerance = 1e-12) {
  const values = actual.dataSync();
  assert.equal(values.length, expected.length);
  for (const [i, value] of expected.entries())
    assertClose([values[i] + 0], [value + 0], tolerance, `at ${i},`);
}

function assertEigenpairs(a, tolerance) {
  const [w, v] = linalg.eig(a);
  const residual = largest(ag.sub(ag.matMul(a, v), ag.mul(v, w)));
  assert.ok(residual <= tolerance * largest(a), `the residual is ${residual} for ${a.dataSync()}`);
  assertClose(linalg.norm(v, { axis: 0 }), tf.ones(w.shape), 1e-6);
  if (/complex/.test(a.dtype)) return;
  // A real matrix's vectors are real, or come in conjugate pairs.
  assert.ok(largest(tf.sum(ag.imag(v), 1)) < 1e-14);
}

/** Kinds of matrices that are hard for `eig`, each as a function of the size. */
function hardMatrices(random) {
  const draw = () => random.values(1)[0];
  const whole = (most) => Math.round(draw() * most);
  const powers = (n, most) => Array.from({ length: n }, () => 10 ** whole(most));
  /** Exactly similar, by whole multiples of rows and columns. */
  const disguised = (rows) => {
    for (let step = 0; step < 2 * rows.length; step++) {
      const [i, j, factor] = [Math.abs(whole(rows.length - 1)), step % rows.length, whole(2)];
      if (i === j) continue;
      rows[i] = rows[i].map((x, k) => x + factor * rows[j][k]);
      for (const row of rows) row[j] -= factor * row[i];
    }
    return rows;
  };
  const jordan = (n, value) => square(n, (i, j) => (i === j ? value : j === i + 1 ? whole(2) : 0));
  const graded = (rows, left, right) =>
    square(rows.length, (i, j) => rows[i][j] * left[i] * right[j]);
  return {
    defective: (n) => disguised(jordan(n, whole(3))),
    nilpotent: (n) => disguised(square(n, (i, j) => (j > i ? whole(2) : 0))),
    repeated: (n) => disguised(square(n, (i, j) => (i === j ? whole(1) : 0))),
    triangular: (n) => square(n, (i, j) => (j <= i ? whole(2) : 0)),
    small: (n) => square(n, () => whole(1)),
    graded: (n) => graded(square(n, draw), powers(n, 16), powers(n, 0)),
    'graded both ways': (n) => graded(square(n, draw), powers(n, 60), powers(n, 60)),
    'graded and defective': (n) => graded(disguised(jordan(n, 1)), powers(n, 8), powers(n, 8)),
    scattered: (n) => square(n, () => whole(1) * 10 ** whole(20)),
    'nearly triangular': (n) => square(n, (i, j) => draw() * (j < i ? 1e-30 : 1)),
  };
}

test('eig gives eigenvectors at a double eigenvalue, and for a graded matrix', () => {
  assertEigenpairs(tf.tensor([1, -1, 9, -5], [2, 2]), 1e-6);
  assertEigenpairs(ag.tensor([0, 1, -0.1 * 0.1, -0.2], [2, 2], 'float64'), 1e-13);
  const graded = [1e-16, 1e-16, 3e-16, 1e16, 1e16, 1e16, 1e-8, 3e-8, 2e-8];
  assertEigenpairs(ag.tensor(graded, [3, 3], 'float64'), 1e-13);
});

for (const [kind, make] of Object.entries(hardMatrices(seeded(22)))) {
  test(`eig gives eigenvectors of matrices that are ${kind}`, () => {
    for (let round = 0; round < ROUNDS; round++) {
      tf.tidy(() => {
        const n = round % 20 === 19 ? 16 : 2 + (round % 6);
        const a = doubles(make(n));
        assertEigenpairs(a, 2e-12);
        assertEigenpairs(ag.mul(a, { re: 1, im: 2 }), 2e-12);
        assertEigenpairs(ag.complex(a, doubles(make(n))), 2e-12);
      });
    }
  });
}

test('svd factors hard matrices of middling size and of any shape', () => {
  const random = seeded(7);
  const sparse = (n) => square(n, (i, j) => (j === i || j === i + 1 ? random.integer(0, 2) : 0));
  const kinds = {
    ...hardMatrices(random),
    sparse,
    ones: (n) => square(n, () => 1),
    zeros: (n) => square(n, () => 0),
  };
  for (const [kind, make] of Object.entries(kinds)) {
    for (let round = 0; round < ROUNDS / 4; round++) {
      const [m, n] = [random.pick([2, 5, 16, 30, 70]), random.pick([16, 17, 30, 70])];
      const a = tf.slice(doubles(make(Math.max(m, n))), [0, 0], [m, n]);
      const [u, s, vh] = linalg.svd(a);
      const [k, label] = [s.size, `${kind}, ${m} by ${n}`];
      for (const q of [u, vh])
        assertClose(ag.matMul(q, q, { adjointA: true }), tf.eye(q.shape[0]), 1e-13, label);
      assertClose(
        ag.matMul(ag.mul(tf.slice(u, [0, 0], [m, k]), s), tf.slice(vh, 0, k)),
        a,
        1e-12,
        label,
      );
      assert.deepEqual(s.dataSync(), s.dataSync().map(Math.abs).sort().reverse(), label);
      assertClose(linalg.svdvals(a), s, 1e-13, label);
    }
  }
});

test("lstsq and pinv cut off where NumPy's do, whatever the precision", () => {
  const years = tf.tensor([1, 2020, 1, 2021, 1, 2022], [3, 2]);
  assertEach(linalg.lstsq(years, [60, 63, 66]), [-6000, 3], 1e-6);
  assertClose(linalg.pinv(years).arraySync()[1], [-0.5, 0, 0.5]);
  for (const dtype of ['float32', 'float64']) {
    const a = ag.tensor([1, 0, 0, 2 ** -50], [2, 2], dtype);
    assertEach(linalg.lstsq(a, [1, 1]), [1, 2 ** 50]);
    assertEach(linalg.pinv(a), [1, 0, 0, 0]);
    assertEach(linalg.matrixRank(a), [dtype === 'float32' ? 1 : 2]);
  }
});

test('pinv takes none of its own rounding for a singular value', () => {
  for (const [m, n] of [
    [3, 3],
    [15, 15],
    [17, 17],
    [4, 40],
    [100, 100],
    [500, 3],
  ])
    assertClose(linalg.pinv(tf.ones([m, n])), tf.fill([n, m], 1 / (m * n)));
});

test('a solution whose factors overflow is an Error', () => {
  const a = ag.tensor([1e308, 1e308, -1e308, 1e308], [2, 2], 'float64');
  assert.throws(() => linalg.solve(a, [1e308, 0]), /solve: .*overflow/);
});

test('norms neither overflow nor underflow, compiled or not', () => {
  for (const ord of [undefined, 1, 3, 50, 0.6, 0.25, -0.25, -1, -2, -50, Infinity, -Infinity]) {
    const p = ord ?? 2;
    const unit = Number.isFinite(p) ? (3 ** p + 4 ** p) ** (1 / p) : 3.5 + Math.sign(p) / 2;
    const f = (x) => linalg.norm(x, { ord, axis: 1 });
    const compiled = ag.compile(f, { strict: true });
    for (const [dtype, tolerance, scales] of [
      ['float64', 1e-14, [1e300, 1, 1e-300, 1e-160, 0]],
      ['float32', 1e-6, [1e30, 1, 1e-30, 0]],
    ]) {
      const x = ag.tensor(
        scales.map((s) => [3 * s, -4 * s]),
        undefined,
        dtype,
      );
      const expected = scales.map((s) => unit * s);
      assertEach(f(x), expected, tolerance);
      assertEach(f(ag.mul(x, { re: 0.6, im: 0.8 })), expected, tolerance);
      for (let call = 0; call < 3; call++) assertEach(compiled(x), f(x).dataSync(), 0);
    }
    compiled.dispose();
  }
  for (const scale of [1e300, 1e-300]) {
    const a = doubles([
      [3 * scale, 0],
      [0, -4 * scale],
    ]);
    for (const [ord, unit] of [
      ['fro', 5],
      ['nuc', 7],
      [2, 4],
      [-2, 3],
      [1, 4],
      [-Infinity, 3],
    ])
      assertEach(linalg.norm(a, { ord }), [unit * scale]);
  }
  for (const ord of [2, 3]) {
    assertEach(linalg.norm(doubles([Infinity, 1]), { ord }), [Infinity]);
    assertEach(linalg.norm(doubles([Number.NaN, 1]), { ord }), [Number.NaN]);
    assertEach(linalg.norm(doubles([5e-324, 0]), { ord }), [5e-324]);
  }
});

test("a norm's gradient is right at zeros and at extremes", () => {
  const slope = (x, ord) => slopeOf((a) => linalg.norm(a, { ord }), x);
  assertEach(slope(tf.tensor([0, 1, 4]), 0.5), [0, 3, 1.5], 1e-6);
  assertEach(slope(doubles([0, 1]), -1), [0, 0]);
  assertEach(slope(doubles([1e-300, 1e300]), 0.5), [1e300, 1]);
  assertEach(slope(doubles([1.5e308, 1.5e308]), 2), [Math.SQRT1_2, Math.SQRT1_2]);
  for (const ord of [2, 1, 3, 20, 0.25, -1, -3]) {
    const unit = (3 ** ord + 4 ** ord) ** (1 / ord);
    const expected = [(3 / unit) ** (ord - 1), -((4 / unit) ** (ord - 1))];
    for (const scale of [2 ** 1010, 1, 2 ** -1010]) {
      const x = doubles([3 * scale, -4 * scale]);
      assertEach(slope(x, ord), expected, 1e-11);
      assertEach(ag.imag(slope(ag.mul(x, { re: 0, im: 1 }), ord)), expected, 1e-11);
    }
    assertEach(slope(tf.tensor([3e37, -4e37]), ord), expected, 1e-5);
  }
  for (const ord of [2, 3, 4]) {
    for (const x of [realOf(3), complexOf(3), tf.tensor([0, 1, -2])])
      if (ord !== 3 || x.dataSync()[0] !== 0) checkGradients((a) => slope(a, ord), [x]);
  }
  for (const ord of ['fro', 'nuc', 2]) assertEach(slope(tf.zeros([2, 2]), ord), [0, 0, 0, 0]);
});

/** By Laplace's expansion. */
function cofactorsOf(rows) {
  const minor = (a, i, j) => a.toSpliced(i, 1).map((row) => row.toSpliced(j, 1));
  const cofactor = (a, i, j) => (-1) ** (i + j) * determinant(minor(a, i, j));
  const determinant = (a) => a[0]?.reduce((total, x, j) => total + x * cofactor(a, 0, j), 0) ?? 1;
  return square(rows.length, (i, j) => cofactor(rows, i, j));
}

test('the gradient of det is the matrix of cofactors, at any rank', () => {
  const random = seeded(8);
  for (const n of [1, 2, 3, 4, 5]) {
    const batch = Array.from({ length: 60 }, () =>
      square(n, () => Math.round(random.values(1)[0])),
    );
    assertClose(slopeOf(linalg.det, doubles(batch)), batch.map(cofactorsOf).flat(2), 1e-13);
  }
  const counting = square(3, (i, j) => 3 * i + j + 1);
  assertClose(slopeOf(linalg.det, tf.tensor(counting)), cofactorsOf(counting).flat());
  const singular = ag.mul(
    [
      [2, 6],
      [1, 3],
    ],
    { re: 0, im: 1 },
  );
  checkGradients(linalg.det, [singular]);
});

test('determinants and their gradients are right where products leave the doubles', () => {
  assertEach(slopeOf(linalg.det, tf.tensor([1e20, 0, 0, 1e20], [2, 2])), [1e20, 0, 0, 1e20], 1e-6);
  for (const [a, b, c, d] of [
    [1e200, 1, 0, 1e200],
    [1e-200, 1, 0, 1e-200],
    [1e200, 1e200, 1e-200, 2e-200],
    [1e308, 1e308, -1e308, 1e308],
  ]) {
    assertEach(slopeOf(linalg.det, ag.tensor([a, b, c, d], [2, 2], 'float64')), [d, -c, -b, a]);
  }
  assertEach(linalg.det(ag.tensor([1e200, 1e200, 1e-200, 2e-200], [2, 2], 'float64')), [1]);
  const [, logAbs] = linalg.slogdet(ag.tensor([1e308, 1e308, -1e308, 1e308], [2, 2], 'float64'));
  assertEach(logAbs, [Math.LN2 + 616 * Math.LN10]);
});

test('the second gradient of det is right at any rank', () => {
  const counting = tf.tensor(square(3, (i, j) => 3 * i + j + 1));
  const ofRankOne = ag.matMul(complexOf(3, 1), complexOf(1, 3));
  for (const a of [realOf(2, 3, 3), complexOf(4, 4), counting, ofRankOne, tf.zeros([2, 2])])
    checkGradients((x) => slopeOf(linalg.det, x), [a]);
});

test('slogdet has no gradient at a singular matrix, unless the loss leaves that out', () => {
  const batch = tf.tensor([2, 0, 0, 4, 1, 1, 1, 1], [2, 2, 2]);
  const logAbs = (a) => linalg.slogdet(a)[1];
  assert.throws(() => slopeOf(logAbs, batch), /gradient of slogdet: .*index \[1\].* singular/);
  assertClose(
    slopeOf((a) => tf.slice(logAbs(a), 0, 1), batch),
    [0.5, 0, 0, 0.25, 0, 0, 0, 0],
  );
});

const columns = (v, first, count) => tf.slice(v, [0, first], [-1, count]);
const projector = (v) => ag.matMul(v, v, { adjointB: true });
const functionOf = (f) => (a) => {
  const [w, v] = linalg.eigh(a);
  return ag.matMul(ag.mul(v, f(w)), v, { adjointB: true });
};

/** Each has the eigenvalues x, x and a larger one. */
const tiedMatrices = () => [
  tf.tensor(square(3, (i, j) => (i + 1) * (j + 1))),
  tf.diag(tf.tensor([0, 0, 3])),
  tf.diag(tf.tensor([1, 1, 3])),
  ag.add(projector(tf.tensor([2, -1, 1], [3, 1])), tf.eye(3)),
  projector(ag.tensor([1, 2, -1, 0, 1, 1], [3, 1], 'complex64')),
];

test('a loss that is smooth at equal eigenvalues has its gradient there', () => {
  const losses = [
    (_, v) => projector(columns(v, 0, 2)),
    (_, v) => projector(columns(v, 2, 1)),
    (w) => tf.sum(ag.sin(w)),
    (w, v) => ag.mul(projector(columns(v, 2, 1)), tf.slice(w, 2, 1)),
    // The whole trace would be so large that its rounding drowns the finite differences.
    (w, v) => ag.add(projector(columns(v, 0, 2)), ag.div(tf.sum(w), 16)),
  ];
  for (const a of tiedMatrices())
    for (const loss of losses) checkGradients((x) => loss(...linalg.eigh(x)), [a]);
});

test("a gradient through eigh's vectors that rounding has lost is an Error", () => {
  const lost = /gradient of eigh: .*equal within rounding/;
  const corner = (f) => (a) => tf.slice(f(a), [1, 0], [1, 1]);
  const apart = (a) => {
    const [, v] = linalg.eigh(a);
    return ag.matMul(ag.mul(v, ag.exp(linalg.eigvalsh(a))), v, { adjointB: true });
  };
  const oneOfTheTwo = (a) => projector(columns(linalg.eigh(a)[1], 0, 1));
  for (const a of tiedMatrices().slice(0, 3)) {
    for (const f of [functionOf(ag.exp), functionOf((w) => w), apart, oneOfTheTwo])
      assert.throws(() => slopeOf(corner(f), a), lost);
  }
  assert.throws(() => slopeOf((a) => ag.imag(linalg.eigh(a)[1]), complexOf(3, 3)), /phase/);
});

test('as eigenvalues come together, the gradient of a root is right until it is refused', () => {
  for (const isDouble of BOTH) {
    const outcomes = Array.from({ length: 56 }, (_, k) => {
      const gap = 2 ** -k;
      const a = ag.tensor([4, gap, gap, 4], [2, 2], isDouble ? 'float64' : 'float32');
      const corner = (x) => tf.slice(functionOf(ag.sqrt)(x), [0, 0], [1, 1]);
      let slope;
      try {
        slope = slopeOf(corner, a);
      } catch (error) {
        return assert.match(error.message, /equal within rounding/);
      }
      const [low, high] = [4 - gap, 4 + gap].map(Math.sqrt);
      const expected = (1 / low + 1 / high) / 8 + 1 / (low + high) / 2;
      assertClose([slope.dataSync()[0]], [expected], isDouble ? 2e-6 : 0.02, `gap ${gap}`);
      return 'right';
    });
    assert.ok(outcomes.indexOf(undefined) > (isDouble ? 26 : 12));
  }
  // Small eigenvalues are told apart by their own sizes.
  const whitened = slopeOf(functionOf(ag.rsqrt), tf.diag(tf.tensor([1e-6, 4e-6, 1])));
  assertClose([whitened.dataSync()[3]], [(2 * (500 - 1000)) / 3e-6], 1e-5);
});

test('equal eigenvalues and singular values share their gradient', () => {
  for (const values of [linalg.eigvalsh, (a) => linalg.eigh(a)[0], linalg.svdvals])
    assertClose(
      slopeOf((a) => tf.slice(values(a), 0, 1), tf.eye(2)),
      [0.5, 0, 0, 0.5],
    );
});

test('second gradients at equal values are right or an Error', () => {
  const second = (f, a) => slopeOf((x) => tf.slice(slopeOf(f, x), [1, 0], [1, 1]), a);
  const squares = (a) => tf.square(linalg.eigvalsh(a));
  const tied = tf.diag(tf.tensor([1, 1, 3]));
  assert.throws(() => second(squares, tied), /equal within rounding/);
  assertClose(second(squares, tf.diag(tf.tensor([1, 2, 3]))), [0, 0, 0, 4, 0, 0, 0, 0, 0]);
  checkGradients((a) => slopeOf((x) => tf.slice(linalg.eigvalsh(x), 2, 1), a), [tied]);
  checkGradients(
    (a) => slopeOf((x) => projector(columns(linalg.eigh(x)[1], 0, 1)), a),
    [tf.diag(tf.tensor([1, 4, 9]))],
  );
  const singularSquares = (a) => tf.square(linalg.svdvals(a));
  assert.throws(() => second(singularSquares, tied), /gradient of svd: .*equal or 0/);
  checkGradients((a) => slopeOf((x) => linalg.norm(x, { ord: 'nuc' }), a), [tied]);
});
