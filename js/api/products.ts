import { type Rank, reshape, type Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { run } from '../tfjs/engine.js';
import { conj } from './math.js';
import { type Operand, withTensors } from './operands.js';

export interface MatMulOptions {
  transposeA?: boolean;
  transposeB?: boolean;
  /** The conjugate transpose. */
  adjointA?: boolean;
  adjointB?: boolean;
}

/**
 * The matrix product over the last two axes; the others broadcast. As with Python's `@`, a vector is a
 * row on the left and a column on the right, and the result lacks that axis.
 */
export const matMul = /* @__PURE__ */ checked(
  'matMul(a, b, {transposeA, transposeB, adjointA, adjointB})',
  <R extends Rank = Rank>(
    a: Operand,
    b: Operand,
    { transposeA, transposeB, adjointA, adjointB }: MatMulOptions = {},
  ): Tensor<R> => {
    if ((transposeA && adjointA) || (transposeB && adjointB)) {
      throw new Error('matMul: an operand can be transposed or adjoint, not both.');
    }
    return withTensors('matMul', [a, b], ([x, y]) => {
      const [left, right] = [adjointA ? conj(x) : x, adjointB ? conj(y) : y];
      const [isRow, isColumn] = [x.rank === 1, y.rank === 1];
      const product = run<Tensor<R>>(
        'BatchMatMul',
        {
          a: isRow ? reshape(left, [1, x.size]) : left,
          b: isColumn ? reshape(right, [y.size, 1]) : right,
        },
        {
          transposeA: !isRow && Boolean(transposeA || adjointA),
          transposeB: !isColumn && Boolean(transposeB || adjointB),
        },
      );
      if (!isRow && !isColumn) return product;
      const [rows, columns] = product.shape.slice(-2);
      const shape = [
        ...product.shape.slice(0, -2),
        ...(isRow ? [] : [rows]),
        ...(isColumn ? [] : [columns]),
      ];
      return run('Reshape', { x: product }, { shape });
    });
  },
);

/** The sum of `conj(a) * b` over all values, of which there must be equally many. */
export const vdot = /* @__PURE__ */ checked(
  'vdot(a, b)',
  (a: Operand, b: Operand): Tensor<Rank.R0> => {
    return withTensors('vdot', [a, b], ([x, y]) => {
      if (x.size !== y.size) {
        throw new Error(`vdot: shapes [${x.shape}] and [${y.shape}] must have the same size.`);
      }
      return matMul(reshape(x, [x.size]), reshape(y, [y.size]), { adjointA: true });
    });
  },
);
