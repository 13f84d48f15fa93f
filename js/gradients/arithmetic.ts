// Small formulas that several gradient rules share.
import type { Tensor } from '@tensorflow/tfjs-core';
import { inDouble } from '../api/elementwise.js';
import { equal, where } from '../api/logic.js';
import { conj, div, imag, neg, real } from '../api/math.js';
import { cast, complex } from '../api/tensors.js';
import { isComplex, isDouble, precisionOf } from '../dtypes.js';
import { run } from '../tfjs/engine.js';

/** `x` in the precision of `like`, so that a formula on `x` alone rounds no more than the op did. */
export function widened(x: Tensor, like: Tensor): Tensor {
  if (isComplex(x.dtype)) return isDouble(like.dtype) ? inDouble(x) : x;
  const dtype = precisionOf(like.dtype);
  return x.dtype === dtype ? x : cast(x, dtype);
}

/** Saves a kernel call for a real tensor, in the rules that every network runs. */
export const conjIfComplex = (x: Tensor): Tensor => (isComplex(x.dtype) ? conj(x) : x);

export const and = (a: Tensor, b: Tensor): Tensor => run('LogicalAnd', { a, b });

export const timesI = (x: Tensor): Tensor => complex(neg(imag(x)), real(x));

export const replaceZeros = (x: Tensor, value: number): Tensor => where(equal(x, 0), value, x);

/** `a / b`, and 0 where the real `b` is 0. */
export function divOrZero(a: Tensor, b: Tensor): Tensor {
  return div(a, replaceZeros(b, Number.POSITIVE_INFINITY));
}
