// The gradients of a = u diag(s) vᴴ, and of the functions that use it.
//
// Each has an inner part, which is the gradient with respect to uᴴ a v. Its Hermitian part turns u and
// v together, and is divided by the differences of the values. Its skew part turns them against each
// other, and is divided by their sums. Unless a is square, the longer vectors can also leave their span.
import type { Tensor } from '@tensorflow/tfjs-core';
import { equal, less, where } from '../api/logic.js';
import { abs, add, div, maximum, mul, sub } from '../api/math.js';
import { matMul } from '../api/products.js';
import { sumTo } from '../gradients/broadcast.js';
import type { Rule, Rules } from '../gradients/rule.js';
import { run } from '../tfjs/engine.js';
import { marksOf, reducedFactor, sharedAmongTies } from './ambiguity.js';
import { runFunction } from './kernels.js';
import {
  adjoint,
  adjointTimes,
  asColumn,
  asRow,
  columnsOf,
  inDoubleLike,
  isOnDiagonal,
  joined,
  outerProductsTo,
  rowsOf,
  skewPart,
  timesAdjoint,
} from './matrices.js';

export const reducedSvd = (a: Tensor) =>
  runFunction<Tensor[]>('svd', { a }, { fullMatrices: false });

const isTall = ({ shape, rank }: Tensor) => shape[rank - 2] > shape[rank - 1];

/** A singular value of 0 has the slope 0, as `abs` has there. */
const svdvals: Rule = ({ inputs: { a }, y, dy }) => ({
  a: () => {
    const [u, , vh] = reducedSvd(a);
    return matMul(mul(u, asRow(where(equal(y, 0), 0, sharedAmongTies(y, dy)))), vh);
  },
});

/** `factors` are the outputs as the tape has them. `u` is at least as long as `v`. */
function ofFactors([u, du]: Tensor[], [s, ds]: Tensor[], [v, dv]: Tensor[], factors: Tensor[]) {
  const k = s.shape[s.rank - 1];
  const [left, right] = [adjointTimes(u, du), adjointTimes(v, dv)];
  const outside = isTall(u) ? sub(du, matMul(u, left)) : undefined;
  const rows = [asRow(s), asRow(ds)];
  if (outside)
    rows.push(run('Max', { x: abs(outside) }, { reductionIndices: [u.rank - 2], keepDims: true }));
  const operands = { values: joined(rows, -2), left, right };
  const vanishes = marksOf('svd', 'vanishingSingularTerms', operands, factors);
  const term = (x: Tensor, divisor: Tensor, row: number, count: number) =>
    div(x, where(rowsOf(vanishes, row, count), Infinity, divisor));

  const together = term(skewPart(add(left, right)), sub(asRow(s), asColumn(s)), 0, k);
  const against = term(skewPart(sub(left, right)), add(asRow(s), asColumn(s)), k, k);
  const stretching = where(rowsOf(vanishes, 2 * k + 1, 1), 0, asRow(sharedAmongTies(s, ds)));
  const inside = matMul(u, add(where(isOnDiagonal(left), stretching, together), against));
  return timesAdjoint(outside ? add(inside, term(outside, asRow(s), 2 * k, 1)) : inside, v);
}

const svd: Rule = ({ ys: [u, s, vh], dys: [du, ds, dvh] }) => ({
  a: () => {
    const k = s.shape[s.rank - 1];
    const left = reducedFactor('svd', u, du, k);
    const right = reducedFactor('svd', adjoint(vh), adjoint(dvh), k);
    return isTall(right[0])
      ? adjoint(ofFactors(right, [s, ds], left, [u, vh]))
      : ofFactors(left, [s, ds], right, [u, vh]);
  },
});

/** The svd as `pinv` and `lstsq` saw it, in double, so that the same values are cut off. */
interface Truncated {
  u: Tensor;
  s: Tensor;
  v: Tensor;
  /** The values as a row, with Infinity for those that are cut off. */
  divisors: Tensor;
}

function truncated(a: Tensor, result: Tensor, cutoff: number): Truncated {
  const [u, s, vh] = reducedSvd(inDoubleLike(a, result));
  const row = asRow(s);
  const threshold = mul(columnsOf(row, 0, Math.min(s.shape[s.rank - 1], 1)), cutoff);
  return { u, s, v: adjoint(vh), divisors: where(less(threshold, row), row, Infinity) };
}

/**
 * The gradient of a, given that of the adjoint of its pseudo-inverse, with the rank held constant.
 * The divided differences of 1 / s are written out, so equal values need no care. Values that are cut
 * off need not be small.
 */
function ofPseudoInverse({ u, s, v, divisors }: Truncated, gradient: Tensor): Tensor {
  if (isTall(v)) return adjoint(ofPseudoInverse({ u: v, s, v: u, divisors }, adjoint(gradient)));
  const projected = matMul(gradient, v);
  const inner = adjointTimes(u, projected);
  const skew = skewPart(inner);
  const [ofRow, ofColumn] = [adjoint(divisors), divisors];
  const areKept = less(maximum(ofRow, ofColumn), Infinity);
  // Of each pair, `first` is a value that is kept, if either is, and `second` is the other.
  const isRowKept = less(ofRow, Infinity);
  const first = where(isRowKept, ofRow, ofColumn);
  const second = where(isRowKept, asRow(s), asColumn(s));
  const offset = where(areKept, 0, first);
  const together = div(sub(inner, skew), sub(offset, second));
  const inside = matMul(u, div(add(together, div(skew, add(offset, second))), first));
  if (!isTall(u)) return timesAdjoint(inside, v);
  const outside = sub(projected, matMul(u, inner));
  return timesAdjoint(add(inside, div(div(outside, divisors), divisors)), v);
}

const pinv: Rule<{ cutoff: number }> = ({ inputs: { a }, attrs: { cutoff }, dy }) => ({
  a: () => ofPseudoInverse(truncated(a, dy, cutoff), adjoint(dy)),
});

const lstsq: Rule<{ cutoff: number }> = ({ inputs: { a, b }, attrs: { cutoff }, dy }) => {
  const factors = truncated(a, dy, cutoff);
  const { u, v, divisors } = factors;
  return {
    a: () => ofPseudoInverse(factors, outerProductsTo(inDoubleLike(b, dy), dy, a.shape)),
    b: () => sumTo(matMul(div(u, divisors), adjointTimes(v, dy)), b.shape),
  };
};

export const SVD_RULES: Rules = { Svdvals: svdvals, Svd: svd, Pinv: pinv, Lstsq: lstsq };
