// Matrices are the last two axes, and the axes before those broadcast. The conventions are NumPy's.

import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import type { Operand } from '../api/operands.js';
import { requireOneOf } from '../api/options.js';
import { checked, describe } from '../arguments.js';
import { withMatrices } from './install.js';
import { runFunction } from './kernels.js';

function ofMatrix<Result extends Tensor | Tensor[] = Tensor>(
  name: string,
  operand: Operand,
  attrs?: object,
): Result {
  return withMatrices(name, [operand], ([a]) => runFunction<Result>(name, { a }, attrs));
}

/** A right side of rank 1 is one column, and the solution lacks that axis too. */
function ofSystem(
  name: string,
  left: Operand,
  right: Operand,
  attrsFor?: (a: Tensor) => object,
): Tensor {
  return withMatrices(name, [left, right], ([a, b]) => {
    if (b.rank === 0) throw new Error(`${name}: b must be a vector or matrices, not a scalar.`);
    const attrs = attrsFor?.(a);
    if (b.rank > 1) return runFunction(name, { a, b }, attrs);
    const x = runFunction(name, { a, b: reshape(b, [b.size, 1]) }, attrs);
    return reshape(x, x.shape.slice(0, -1));
  });
}

function ofHermitian<Result extends Tensor | Tensor[]>(
  name: string,
  left: Operand,
  right?: Operand,
): Result {
  if (right === undefined) return ofMatrix(name, left);
  return withMatrices(name, [left, right], ([a, b]) => runFunction<Result>(name, { a, b }));
}

function requireThreshold(caller: string, name: string, value: unknown): void {
  if (value !== undefined && (typeof value !== 'number' || Number.isNaN(value)))
    throw new Error(`${caller}: ${name} must be a number, not ${describe(value)}.`);
}

const longerSideOf = ({ shape }: Tensor) => Math.max(...shape.slice(-2));

/** LAPACK, and so NumPy, takes an `rcond` that is not between 0 and 1 as the unit of rounding. */
function cutoffOfLstsq(a: Tensor, rcond?: number): number {
  if (rcond === undefined) return longerSideOf(a) * Number.EPSILON;
  return rcond > 0 && rcond < 1 ? rcond : Number.EPSILON / 2;
}

function cutoffOfPinv(a: Tensor, rcond?: number): number {
  if (rcond !== undefined) return Math.max(rcond, 0);
  // In a larger matrix, rounding raises a singular value of 0 to above NumPy's cut-off.
  return longerSideOf(a) < 16 ? 1e-15 : cutoffOfLstsq(a);
}

/** The `x` of `a x = b`. A singular matrix is an Error. */
export const solve = /* @__PURE__ */ checked(
  'solve(a, b)',
  (a: Operand, b: Operand): Tensor => ofSystem('solve', a, b),
);

export interface SolveTriangularOptions {
  /** Which triangle of `a` is read; the upper one by default. */
  lower?: boolean;
}

/** As `solve`, by substitution. */
export const solveTriangular = /* @__PURE__ */ checked(
  'solveTriangular(a, b, {lower})',
  (a: Operand, b: Operand, { lower = false }: SolveTriangularOptions = {}): Tensor => {
    requireOneOf('solveTriangular', 'lower', lower, [true, false]);
    return ofSystem('solveTriangular', a, b, () => ({ lower }));
  },
);

export interface CutoffOptions {
  /** Singular values up to this fraction of the largest count as 0. */
  rcond?: number;
}

/** The least-squares solution of `a x = b`. Of several, it is the one with the smallest norm. */
export const lstsq = /* @__PURE__ */ checked(
  'lstsq(a, b, {rcond})',
  (a: Operand, b: Operand, { rcond }: CutoffOptions = {}): Tensor => {
    requireThreshold('lstsq', 'rcond', rcond);
    return ofSystem('lstsq', a, b, (left) => ({ cutoff: cutoffOfLstsq(left, rcond) }));
  },
);

/** The inverse. A singular matrix is an Error. */
export const inv = /* @__PURE__ */ checked('inv(a)', (a: Operand): Tensor => ofMatrix('inv', a));

/** The Moore-Penrose pseudo-inverse. */
export const pinv = /* @__PURE__ */ checked(
  'pinv(a, {rcond})',
  (a: Operand, { rcond }: CutoffOptions = {}): Tensor => {
    requireThreshold('pinv', 'rcond', rcond);
    return withMatrices('pinv', [a], ([x]) =>
      runFunction('pinv', { a: x }, { cutoff: cutoffOfPinv(x, rcond) }),
    );
  },
);

export const det = /* @__PURE__ */ checked('det(a)', (a: Operand): Tensor => ofMatrix('det', a));

/** The determinant's sign and the logarithm of its magnitude, which do not overflow. */
export const slogdet = /* @__PURE__ */ checked(
  'slogdet(a)',
  (a: Operand): [sign: Tensor, logAbs: Tensor] => ofMatrix('slogdet', a),
);

export interface CholeskyOptions {
  /** Gives the upper factor, from the upper triangle. By default both are the lower. */
  upper?: boolean;
}

/** The triangular factor. A matrix that is not positive definite is an Error. */
export const cholesky = /* @__PURE__ */ checked(
  'cholesky(a, {upper})',
  (a: Operand, { upper = false }: CholeskyOptions = {}): Tensor => {
    requireOneOf('cholesky', 'upper', upper, [true, false]);
    return ofMatrix('cholesky', a, { upper });
  },
);

export interface QrOptions {
  /** A complete `q` is square. A reduced one, the default, has min(m, n) columns. */
  mode?: 'reduced' | 'complete';
}

export const qr = /* @__PURE__ */ checked(
  'qr(a, {mode})',
  (a: Operand, { mode = 'reduced' }: QrOptions = {}): [q: Tensor, r: Tensor] => {
    requireOneOf('qr', 'mode', mode, ['reduced', 'complete']);
    return ofMatrix('qr', a, { complete: mode === 'complete' });
  },
);

export interface SvdOptions {
  /** By default `u` and `vh` are square. Otherwise they have min(m, n) columns and rows. */
  fullMatrices?: boolean;
}

/** The factors of `a = u diag(s) vh`, with `s` real and descending. */
export const svd = /* @__PURE__ */ checked(
  'svd(a, {fullMatrices})',
  (a: Operand, { fullMatrices = true }: SvdOptions = {}): [u: Tensor, s: Tensor, vh: Tensor] => {
    requireOneOf('svd', 'fullMatrices', fullMatrices, [true, false]);
    return ofMatrix('svd', a, { fullMatrices });
  },
);

/** The singular values, descending. */
export const svdvals = /* @__PURE__ */ checked(
  'svdvals(a)',
  (a: Operand): Tensor => ofMatrix('svdvals', a),
);

export interface MatrixRankOptions {
  /** Singular values up to this count as 0. By default it is `max(m, n) * eps` of the largest. */
  tol?: number;
}

/** How many singular values are above `tol`, as int32. */
export const matrixRank = /* @__PURE__ */ checked(
  'matrixRank(a, {tol})',
  (a: Operand, { tol }: MatrixRankOptions = {}): Tensor => {
    requireThreshold('matrixRank', 'tol', tol);
    return ofMatrix('matrixRank', a, { tol });
  },
);

/**
 * A Hermitian matrix's eigenvalues, ascending, and its eigenvectors as columns. With a positive
 * definite `b`, they solve `a v = b v diag(w)`, and `vᴴ b v` is the identity. Reads lower triangles.
 */
export const eigh = /* @__PURE__ */ checked(
  'eigh(a, b?)',
  (a: Operand, b?: Operand): [w: Tensor, v: Tensor] => ofHermitian('eigh', a, b),
);

/** The eigenvalues of `eigh`. */
export const eigvalsh = /* @__PURE__ */ checked(
  'eigvalsh(a, b?)',
  (a: Operand, b?: Operand): Tensor => ofHermitian('eigvalsh', a, b),
);

/** Any square matrix's eigenvalues, in no order, and its eigenvectors as columns. Both are complex. */
export const eig = /* @__PURE__ */ checked('eig(a)', (a: Operand): [w: Tensor, v: Tensor] =>
  ofMatrix('eig', a),
);

export const eigvals = /* @__PURE__ */ checked(
  'eigvals(a)',
  (a: Operand): Tensor => ofMatrix('eigvals', a),
);
