// Makers of the public functions that are one elementwise kernel.
import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { besideOthers, type Operand, runKernel } from './operands.js';

export type Unary = <R extends Rank = Rank>(x: Operand<R>) => Tensor<R>;

/** As with tfjs's own ops, the rank of the result is the caller's to state. */
export type Binary = <R extends Rank = Rank>(a: Operand, b: Operand) => Tensor<R>;

export function unary(name: string, kernel: string, input = 'x'): Unary {
  return (x) => runKernel(name, kernel, { [input]: x });
}

export function binary(name: string, kernel: string, numberDType = besideOthers): Binary {
  return (a, b) => runKernel(name, kernel, { a, b }, {}, numberDType);
}
