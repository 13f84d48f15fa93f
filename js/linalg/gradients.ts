// The gradients of the kernels, after Giles, "Collected matrix derivative results" (2008).
import type { Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { equal, where } from '../api/logic.js';
import { add, conj, imag, mul, neg, sub } from '../api/math.js';
import { matMul } from '../api/products.js';
import { cast, complex } from '../api/tensors.js';
import { isComplex } from '../dtypes.js';
import { and } from '../gradients/arithmetic.js';
import { sum, sumTo } from '../gradients/broadcast.js';
import type { Rule, Rules } from '../gradients/rule.js';
import { run } from '../tfjs/engine.js';
import { inGradientOf, marksOf, reducedFactor } from './ambiguity.js';
import { EIGH_RULES } from './eigh_gradients.js';
import { runFunction } from './kernels.js';
import {
  adjoint,
  adjointTimes,
  asMatrix,
  asRow,
  columnsOf,
  foldedDown,
  inDoubleLike,
  isOnDiagonal,
  joined,
  lowerHalf,
  outerProductsTo,
  rowsOf,
  skewPart,
  timesAdjoint,
  transposed,
  triangle,
} from './matrices.js';
import { reducedSvd, SVD_RULES } from './svd_gradients.js';

const solveTriangular = (a: Tensor, b: Tensor, lower: boolean) =>
  runFunction('solveTriangular', { a, b }, { lower });

/**
 * The gradients for `a x = b`, given the solution of the adjoint system. `part` zeroes the elements
 * of `a` that the solver does not read.
 */
function ofSystem(
  { a, b }: Record<string, Tensor>,
  x: Tensor,
  adjointSolution: Tensor,
  part = (gradient: Tensor) => gradient,
) {
  return {
    a: () => part(neg(outerProductsTo(adjointSolution, x, a.shape))),
    b: () => sumTo(adjointSolution, b.shape),
  };
}

const solve: Rule = ({ inputs, y, dy }) =>
  ofSystem(inputs, y, runFunction('solve', { a: adjoint(inputs.a), b: dy }));

const triangular: Rule<{ lower: boolean }> = ({ inputs, attrs: { lower }, y, dy }) =>
  ofSystem(inputs, y, solveTriangular(adjoint(inputs.a), dy, !lower), (x) => triangle(x, lower));

const inv: Rule = ({ y, dy }) => ({
  a: () => {
    const yh = adjoint(y);
    return neg(matMul(yh, matMul(dy, yh)));
  },
});

const det: Rule = ({ inputs: { a }, dy }) => ({
  a: () => mul(asMatrix(dy), conj(runFunction('cofactors', { a }))),
});

/**
 * The directional derivative of the cofactors of diag(s). It does not divide, so a singular matrix
 * is safe.
 */
function slopeOfDiagonalCofactors(s: Tensor, direction: Tensor): Tensor {
  const isDiagonal = isOnDiagonal(direction);
  const rows = where(isDiagonal, 1, asRow(s));
  const [before, after] = [false, true].map((reverse) =>
    run('Cumprod', { x: rows }, { axis: s.rank, exclusive: true, reverse }),
  );
  // At (i, k), the product of all the values but those two.
  const others = where(isDiagonal, 0, mul(before, after));
  const diagonal = sum(where(isDiagonal, direction, 0), [s.rank]);
  return where(isDiagonal, matMul(others, diagonal), neg(mul(others, transposed(direction))));
}

/** Second derivatives are symmetric, so this is the derivative in the direction of `dy`. */
const cofactors: Rule = ({ inputs, dy }) => ({
  a: () => {
    const [u, s, vh] = reducedSvd(inDoubleLike(inputs.a, dy));
    const direction = matMul(matMul(adjoint(u), conj(dy)), adjoint(vh));
    const signs = mul(runFunction('det', { a: u }), runFunction('det', { a: vh }));
    const slope = conj(mul(asMatrix(signs), slopeOfDiagonalCofactors(s, direction)));
    return matMul(matMul(u, slope), vh);
  },
});

const slogdet: Rule = ({ inputs: { a }, ys: [sign], dys: [dSign, dLog] }) => ({
  a: () => {
    const gradient = isComplex(sign.dtype) ? complex(dLog, imag(mul(dSign, conj(sign)))) : dLog;
    // A singular matrix has no gradient, but does no harm in a batch if the loss leaves it out.
    const isLeftOut = asMatrix(and(equal(sign, 0), equal(gradient, 0)));
    const regular = where(isLeftOut, cast(isOnDiagonal(a), a.dtype), a);
    const inverse = runFunction('inv', { a: regular }, inGradientOf('slogdet'));
    return mul(asMatrix(gradient), adjoint(inverse));
  },
});

function ofLowerFactor(factor: Tensor, gradient: Tensor): Tensor {
  const upper = adjoint(factor);
  const left = solveTriangular(upper, lowerHalf(matMul(upper, triangle(gradient, true))), false);
  return foldedDown(solveTriangular(upper, adjoint(left), false));
}

const cholesky: Rule<{ upper: boolean }> = ({ attrs: { upper }, y, dy }) => ({
  a: () =>
    upper ? transposed(ofLowerFactor(transposed(y), transposed(dy))) : ofLowerFactor(y, dy),
});

/**
 * After Liao et al., "Differentiable programming tensor networks" (2019), in a form that serves wide
 * matrices too. The first k columns determine q, and r is qᴴ a.
 */
const qr: Rule = ({ inputs: { a }, ys, dys }) => ({
  a: () => {
    const [m, n] = a.shape.slice(-2);
    const k = Math.min(m, n);
    const [q, dq] = reducedFactor('qr', ys[0], dys[0], k);
    const [r, dr] = [ys[1], dys[1]].map((x) => rowsOf(x, 0, k));
    const isDependent = marksOf('qr', 'dependentColumns', { r, dq, dr }, [ys[0]], [ys[1]]);
    const upper = triangle(dr, false);
    const turns = adjointTimes(q, dq);
    const mixing = lowerHalf(mul(skewPart(sub(turns, timesAdjoint(upper, r))), 2));
    const inside = matMul(q, mixing);
    const moves = m > k ? add(inside, sub(dq, matMul(q, turns))) : inside;
    // The dependent columns of `moves` are 0, so any pivots serve for them.
    const square = columnsOf(r, 0, k);
    const regular = where(and(isDependent, isOnDiagonal(square)), 1, square);
    const leading = adjoint(solveTriangular(regular, adjoint(moves), false));
    const rest = zeros([...a.shape.slice(0, -1), n - k], leading.dtype);
    return add(matMul(q, upper), n > k ? joined([leading, rest], -1) : leading);
  },
});

export const LINALG_RULES: Rules = {
  Solve: solve,
  SolveTriangular: triangular,
  Inv: inv,
  Det: det,
  Cofactors: cofactors,
  Slogdet: slogdet,
  Cholesky: cholesky,
  Qr: qr,
  ...SVD_RULES,
  ...EIGH_RULES,
};
