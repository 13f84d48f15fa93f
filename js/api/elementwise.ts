// Builds the public functions that run one elementwise kernel.

import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { isComplex, isDouble, isInteger } from '../dtypes.js';
import { run } from '../tfjs/engine.js';
import {
  besideOthers,
  type NumberDType,
  type Operand,
  ownDTypeOf,
  runKernel,
  withTensors,
} from './operands.js';

export type Unary = <R extends Rank = Rank>(x: Operand<R>) => Tensor<R>;

/** Broadcasting decides the result's rank, so the caller states it, as with tfjs's own ops. */
export type Binary = <R extends Rank = Rank>(a: Operand, b: Operand) => Tensor<R>;

export function unary(name: string, kernel: string, input = 'x'): Unary {
  return checked<Unary>(`${name}(x)`, (x) => runKernel(name, kernel, { [input]: x }));
}

export function binary(name: string, kernel: string, numberDType = besideOthers): Binary {
  return checked<Binary>(`${name}(a, b)`, (a, b) =>
    runKernel(name, kernel, { a, b }, {}, numberDType),
  );
}

/** Beside an int32 tensor, plain numbers that do not fit int32 become float64 rather than float32. */
const unroundedBesideInt32: NumberDType = (numbers, beside) => {
  const usual = besideOthers(numbers, beside);
  return usual === 'float32' && beside.includes('int32') ? 'float64' : usual;
};

export const inDouble = (x: Tensor): Tensor =>
  run('Cast', { x }, { dtype: isComplex(x.dtype) ? 'complex128' : 'float64' });

/**
 * Like `binary`, for sums, remainders and comparisons. Rounding a large int32 to float32 first
 * could change their result completely, so an int32 beside single precision is computed in double,
 * and rounded at the end.
 */
export function exactBinary(name: string, kernel: string): Binary {
  return checked<Binary>(`${name}(a, b)`, <R extends Rank>(a: Operand, b: Operand) => {
    const dtypes = [ownDTypeOf(a), ownDTypeOf(b)];
    if (!dtypes.includes('int32') || dtypes.some((dtype) => dtype && isDouble(dtype)))
      return runKernel<R>(name, kernel, { a, b });
    const compute = ([x, y]: Tensor[]): Tensor<R> => {
      if (isInteger(x.dtype) && isInteger(y.dtype)) return run(kernel, { a: x, b: y });
      const exact = run<Tensor<R>>(kernel, { a: inDouble(x), b: inDouble(y) });
      if (exact.dtype === 'bool') return exact;
      return run('Cast', { x: exact }, { dtype: isComplex(exact.dtype) ? 'complex64' : 'float32' });
    };
    return withTensors(name, [a, b], compute, unroundedBesideInt32);
  });
}
