// The root of a sum of powers. The powers overflow and underflow long before the root does, so the
// elements are first divided by the one whose power is largest.
import { customGrad, type GradSaveFunc, type Tensor } from '@tensorflow/tfjs-core';
import { full } from '../api/create.js';
import { inDouble } from '../api/elementwise.js';
import { equal, less, where } from '../api/logic.js';
import {
  abs,
  abs2,
  add,
  div,
  exp,
  log,
  maximum,
  minimum,
  mul,
  pow,
  sqrt,
  sub,
} from '../api/math.js';
import { activeBackend } from '../current_backend.js';
import { isDouble } from '../dtypes.js';
import { and, replaceZeros } from '../gradients/arithmetic.js';
import { sum } from '../gradients/broadcast.js';
import { isUnderTape, run } from '../tfjs/engine.js';

/** Between this and its reciprocal, the largest element needs no scaling to be squared. */
const LEAST_SAFE = 2 ** -400;

const sumOfSquares = (x: Tensor, axes: number[]) => sum(abs2(x), axes);

/**
 * The number to divide the elements by, which is finite and not 0. Orders near 0 use 1: their
 * powers stay in range, while the quotients might not.
 */
function scaleOf(sizes: Tensor, axes: number[], ord: number): Tensor {
  if (sizes.size === 0 || Math.abs(ord) < 0.5) return full([], 1, 'float64');
  const leading =
    ord > 0
      ? run('Max', { x: sizes }, { reductionIndices: axes, keepDims: true })
      : run('Min', { x: sizes }, { axis: axes, keepDims: true });
  return minimum(maximum(leading, Number.MIN_VALUE), Number.MAX_VALUE);
}

/**
 * Divides `x`, in double, by a scale that makes squaring it safe. The scale is 1 where possible, so
 * that the result rounds as in `unscaledEuclidean`.
 */
function scaledForSquares(x: Tensor, axes: number[]): [scaled: Tensor, scale: Tensor | number] {
  if (!isDouble(x.dtype)) return [inDouble(x), 1];
  const largest = scaleOf(abs(x), axes, 2);
  const scale = where(and(less(LEAST_SAFE, largest), less(largest, 1 / LEAST_SAFE)), 1, largest);
  return [div(x, scale), scale];
}

/**
 * The norm without scaling, or undefined if it needs scaling. Finding out reads
 * values, which is not allowed while recording or taking a gradient.
 */
function unscaledEuclidean(x: Tensor, axes: number[]): Tensor | undefined {
  if (!isDouble(x.dtype)) return sqrt(sumOfSquares(inDouble(x), axes));
  if (isUnderTape() || activeBackend('norm').caller.listener) return undefined;
  const norms = sqrt(sumOfSquares(x, axes));
  // Within these bounds the scale would be 1, so a program gives the same bits.
  const areSafe = and(less(LEAST_SAFE * x.size, norms), less(norms, 1 / LEAST_SAFE));
  return run('All', { x: areSafe }, { axis: [...x.shape.keys()] }).dataSync()[0]
    ? norms
    : undefined;
}

function euclidean(x: Tensor, axes: number[]): Tensor {
  const plain = unscaledEuclidean(x, axes);
  if (plain) return plain;
  const [scaled, scale] = scaledForSquares(x, axes);
  return mul(sqrt(sumOfSquares(scaled, axes)), scale);
}

function euclideanSlope(x: Tensor, axes: number[]): Tensor {
  const [scaled] = scaledForSquares(x, axes);
  return div(scaled, sqrt(replaceZeros(sumOfSquares(scaled, axes), 1)));
}

/** The norm is `scale * total ** (1 / ord)`. */
function powersOf(sizes: Tensor, axes: number[], ord: number) {
  const scale = scaleOf(sizes, axes, ord);
  return { scale, total: sum(pow(div(sizes, scale), ord), axes) };
}

function ofOrder(x: Tensor, axes: number[], ord: number): Tensor {
  const { scale, total } = powersOf(abs(inDouble(x)), axes, ord);
  return mul(pow(total, 1 / ord), scale);
}

/** sign(x) (|x| / norm) ** (ord - 1), in logarithms, since the ratio may be out of range. */
function slopeOfOrder(x: Tensor, axes: number[], ord: number): Tensor {
  const given = abs(inDouble(x));
  const isZero = equal(given, 0);
  // A power of 0 can have an infinite slope. The second `where` keeps that out of higher-order
  // gradients.
  const sizes = where(isZero, 1, given);
  const { scale, total } = powersOf(where(isZero, 0, given), axes, ord);
  const logNorm = add(log(scale), div(log(replaceZeros(total, 1)), ord));
  const logRatio = where(isZero, 0, sub(log(sizes), logNorm));
  return where(isZero, 0, mul(div(x, sizes), exp(mul(logRatio, ord - 1))));
}

/**
 * The norm of a finite, nonzero order, in double and with the axes kept. Its slope at an element of
 * 0 is 0.
 */
export function powerNorm(x: Tensor, axes: number[], ord: number): Tensor {
  const [value, slope] = ord === 2 ? [euclidean, euclideanSlope] : [ofOrder, slopeOfOrder];
  // The chain rule would pass through the powers, and overflow where the slope itself does not.
  const withGradient = customGrad((operand, save) => {
    (save as GradSaveFunc)([operand as Tensor]);
    return {
      value: value(operand as Tensor, axes, ord),
      gradFunc: (dy, [saved]) => mul(dy, slope(saved, axes, ord)),
    };
  });
  return isUnderTape() ? withGradient(x) : value(x, axes, ord);
}
