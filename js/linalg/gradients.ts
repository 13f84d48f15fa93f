// The gradients of the kernels, after Giles, "Collected matrix derivative results" (2008).
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { equal, less, lessEqual, where } from '../api/logic.js';
import { abs, add, conj, div, imag, maximum, minimum, mul, neg, sub } from '../api/math.js';
import { matMul } from '../api/products.js';
import { cast, complex } from '../api/tensors.js';
import { activeBackend } from '../current_backend.js';
import { isComplex } from '../dtypes.js';
import { and } from '../gradients/arithmetic.js';
import { sum, sumTo } from '../gradients/broadcast.js';
import type { Rule, Rules } from '../gradients/rule.js';
import { integers } from '../gradients/scatter.js';
import { transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { runFunction } from './kernels.js';
import { WEIGHTINGS, type Weighting, weightingOf } from './weighting.js';

function transposed(x: Tensor): Tensor {
  const last = x.rank - 1;
  return transpose(x, [...x.shape.keys()].with(last - 1, last).with(last, last - 1));
}

const adjoint = (x: Tensor) => conj(transposed(x));

const asRow = (x: Tensor) => reshape(x, [...x.shape.slice(0, -1), 1, ...x.shape.slice(-1)]);
const asColumn = (x: Tensor) => reshape(x, [...x.shape, 1]);
const asMatrix = (x: Tensor) => reshape(x, [...x.shape, 1, 1]);

/** For each element of a square matrix, its row minus its column. */
function depthBelowDiagonal({ shape }: Tensor): Tensor {
  const places = integers(shape[shape.length - 1]);
  return sub(asColumn(places), places);
}

function triangle(x: Tensor, lower: boolean): Tensor {
  const depth = depthBelowDiagonal(x);
  return where(lower ? lessEqual(0, depth) : less(depth, 1), x, 0);
}

/** The lower triangle, with the diagonal halved. */
function lowerHalf(x: Tensor): Tensor {
  return mul(x, minimum(maximum(add(depthBelowDiagonal(x), 0.5), 0), 1));
}

/**
 * The gradient for a function that reads only the lower triangle, where each element also stands
 * for its mirror image.
 */
const foldedDown = (gradient: Tensor) => lowerHalf(add(gradient, adjoint(gradient)));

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
    a: () => sumTo(part(neg(matMul(adjointSolution, adjoint(x)))), a.shape),
    b: () => sumTo(adjointSolution, b.shape),
  };
}

/** The attribute that keeps an Error from naming a kernel that the user never called. */
const inGradientOf = (name: string) => ({ errorPrefix: `Cannot compute the gradient of ${name}` });

/** u diag(s) vh */
const recomposed = (u: Tensor, s: Tensor, vh: Tensor) => matMul(mul(u, asRow(s)), vh);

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
  const isDiagonal = equal(depthBelowDiagonal(direction), 0);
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
    const a = cast(inputs.a, isComplex(dy.dtype) ? 'complex128' : 'float64');
    const [u, s, vh] = runFunction<Tensor[]>('svd', { a }, { fullMatrices: false });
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
    const regular = where(isLeftOut, cast(equal(depthBelowDiagonal(a), 0), a.dtype), a);
    const inverse = runFunction('inv', { a: regular }, inGradientOf('slogdet'));
    return mul(asMatrix(gradient), adjoint(inverse));
  },
});

const cholesky: Rule = ({ y, dy }) => ({
  a: () => {
    const upper = adjoint(y);
    const left = solveTriangular(upper, lowerHalf(matMul(upper, triangle(dy, true))), false);
    return foldedDown(solveTriangular(upper, adjoint(left), false));
  },
});

/**
 * Averages the gradient over equal values, as `max` does for ties, so that it does not depend on
 * which vectors were chosen for them.
 */
function sharedAmongTies(values: Tensor, gradient: Tensor): Tensor {
  const rounding = 8 * values.shape[values.rank - 1] * Number.EPSILON;
  const gaps = abs(sub(asRow(values), asColumn(values)));
  const isTied = lessEqual(gaps, mul(abs(asRow(values)), rounding));
  const total = (x: Tensor | number) => sum(where(isTied, x, 0), [values.rank]);
  return reshape(div(total(asRow(gradient)), maximum(total(1), 1)), values.shape);
}

/** A singular value of 0 has the slope 0, as `abs` has there. */
const svdvals: Rule = ({ inputs: { a }, y, dy }) => ({
  a: () => {
    const [u, , vh] = runFunction<Tensor[]>('svd', { a }, { fullMatrices: false });
    return recomposed(u, where(equal(y, 0), 0, sharedAmongTies(y, dy)), vh);
  },
});

const eigvalsh: Rule = ({ inputs: { a }, y, dy }) => ({
  a: () => {
    const [, v] = runFunction<Tensor[]>('eigh', { a });
    return foldedDown(recomposed(v, sharedAmongTies(y, dy), adjoint(v)));
  },
});

/** True for each pair of eigenvectors whose rotation into each other adds nothing to the gradient. */
function vanishingTerms(w: Tensor, dw: Tensor, v: Tensor, turns: Tensor): Tensor {
  const values = run('Concat', [asRow(w), asRow(dw)], { axis: w.rank - 1 });
  const assuming = (weighting: Weighting) => {
    const attrs = { weighting: WEIGHTINGS.indexOf(weighting), ...inGradientOf('eigh') };
    return cast(runFunction('vanishingTerms', { values, turns }, attrs), 'bool');
  };
  // A program must also serve the matrices that come later.
  if (activeBackend('eigh').caller.listener) return assuming(weightingOf(v));
  try {
    // 'all' is the strictest assumption. Most matrices pass it, which saves searching the tape.
    return assuming('all');
  } catch {
    return assuming(weightingOf(v));
  }
}

const eigh: Rule = ({ ys: [w, v], dys: [dw, dv] }) => ({
  a: () => {
    const vh = adjoint(v);
    const turns = matMul(vh, dv);
    const gaps = where(vanishingTerms(w, dw, v, turns), Infinity, sub(asRow(w), asColumn(w)));
    const mixing = div(mul(sub(turns, adjoint(turns)), 0.5), gaps);
    const stretching = mul(v, asRow(sharedAmongTies(w, dw)));
    return foldedDown(matMul(add(stretching, matMul(v, mixing)), vh));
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
  Svdvals: svdvals,
  Eigvalsh: eigvalsh,
  Eigh: eigh,
};
