// The gradients of the kernels, after Giles, "Collected matrix derivative results" (2008).
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { isComplex } from '../dtypes.js';
// biome-ignore format: a list of names
import {
  add, conj, divOrZero, imag, integers, less, lessEqual, maximum, minimum, mul, neg, run, sub, sumTo,
  transpose, where,
} from '../gradients/ops.js';
import type { Rule, Rules } from '../gradients/rule.js';
import { runFunction } from './kernels.js';

const product = (a: Tensor, b: Tensor) => run('BatchMatMul', { a, b });

function adjoint(x: Tensor): Tensor {
  const last = x.rank - 1;
  return conj(transpose(x, [...x.shape.keys()].with(last - 1, last).with(last, last - 1)));
}

const asRow = (x: Tensor) => reshape(x, [...x.shape.slice(0, -1), 1, ...x.shape.slice(-1)]);
const asColumn = (x: Tensor) => reshape(x, [...x.shape, 1]);
const asMatrix = (x: Tensor) => reshape(x, [...x.shape, 1, 1]);

/** For each element of a square matrix, its row less its column. */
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

/** A function that reads only the lower triangle takes each element there for its mirror image too. */
const foldedDown = (gradient: Tensor) => lowerHalf(add(gradient, adjoint(gradient)));

const solveTriangular = (a: Tensor, b: Tensor, lower: boolean) =>
  runFunction('solveTriangular', { a, b }, { lower });

/** For `a x = b`, from the solution of the adjoint system. `part` keeps what is read of `a`. */
function ofSystem(
  { a, b }: Record<string, Tensor>,
  x: Tensor,
  adjointSolution: Tensor,
  part = (gradient: Tensor) => gradient,
) {
  return {
    a: () => sumTo(part(neg(product(adjointSolution, adjoint(x)))), a.shape),
    b: () => sumTo(adjointSolution, b.shape),
  };
}

/** From the gradient with respect to the determinant's logarithm. */
const ofLogDeterminant = (a: Tensor, gradient: Tensor) =>
  mul(asMatrix(gradient), adjoint(runFunction('inv', { a })));

/** u diag(s) vh */
const recomposed = (u: Tensor, s: Tensor, vh: Tensor) => product(mul(u, asRow(s)), vh);

const solve: Rule = ({ inputs, y, dy }) =>
  ofSystem(inputs, y, runFunction('solve', { a: adjoint(inputs.a), b: dy }));

const triangular: Rule<{ lower: boolean }> = ({ inputs, attrs: { lower }, y, dy }) =>
  ofSystem(inputs, y, solveTriangular(adjoint(inputs.a), dy, !lower), (x) => triangle(x, lower));

const inv: Rule = ({ y, dy }) => ({
  a: () => {
    const yh = adjoint(y);
    return neg(product(yh, product(dy, yh)));
  },
});

const det: Rule = ({ inputs, y, dy }) => ({
  a: () => ofLogDeterminant(inputs.a, mul(dy, conj(y))),
});

const slogdet: Rule = ({ inputs, ys: [sign], dys: [dSign, dLog] }) => ({
  a: () => {
    if (!isComplex(sign.dtype)) return ofLogDeterminant(inputs.a, dLog);
    const dAngle = imag(mul(dSign, conj(sign)));
    return ofLogDeterminant(inputs.a, run('Complex', { real: dLog, imag: dAngle }));
  },
});

const cholesky: Rule = ({ y, dy }) => ({
  a: () => {
    const upper = adjoint(y);
    const left = solveTriangular(upper, lowerHalf(product(upper, triangle(dy, true))), false);
    return foldedDown(solveTriangular(upper, adjoint(left), false));
  },
});

const svdvals: Rule = ({ inputs: { a }, dy }) => ({
  a: () => {
    const [u, , vh] = runFunction<Tensor[]>('svd', { a }, { fullMatrices: false });
    return recomposed(u, dy, vh);
  },
});

const eigvalsh: Rule = ({ inputs: { a }, dy }) => ({
  a: () => {
    const [, v] = runFunction<Tensor[]>('eigh', { a });
    return foldedDown(recomposed(v, dy, adjoint(v)));
  },
});

/** A turn among the vectors of equal eigenvalues, or of a vector's phase, is taken to change nothing. */
const eigh: Rule = ({ ys: [w, v], dys: [dw, dv] }) => ({
  a: () => {
    const vh = adjoint(v);
    const mixing = divOrZero(product(vh, dv), sub(asRow(w), asColumn(w)));
    return foldedDown(product(add(mul(v, asRow(dw)), product(v, mixing)), vh));
  },
});

export const LINALG_RULES: Rules = {
  Solve: solve,
  SolveTriangular: triangular,
  Inv: inv,
  Det: det,
  Slogdet: slogdet,
  Cholesky: cholesky,
  Svdvals: svdvals,
  Eigvalsh: eigvalsh,
  Eigh: eigh,
};
