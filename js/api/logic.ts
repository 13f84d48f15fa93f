// Comparisons and selection. They promote and broadcast as `add` does.

import { type Rank, Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { run } from '../tfjs/engine.js';
import { exactBinary, unary } from './elementwise.js';
import { type Operand, withTensors } from './operands.js';

export const equal = /* @__PURE__ */ exactBinary('equal', 'Equal');
export const notEqual = /* @__PURE__ */ exactBinary('notEqual', 'NotEqual');
export const less = /* @__PURE__ */ exactBinary('less', 'Less');
export const lessEqual = /* @__PURE__ */ exactBinary('lessEqual', 'LessEqual');
export const greater = /* @__PURE__ */ exactBinary('greater', 'Greater');
export const greaterEqual = /* @__PURE__ */ exactBinary('greaterEqual', 'GreaterEqual');

/** A complex value is NaN if either part is, and finite if both are. */
const isNan = /* @__PURE__ */ unary('isNaN', 'IsNan');
const allFinite = /* @__PURE__ */ unary('isFinite', 'IsFinite');

export { allFinite as isFinite, isNan as isNaN };

/** Compares with 0, because a cast to bool would look only at the real part of a complex value. */
function isNonzero(condition: Operand): Tensor {
  if (condition instanceof Tensor && condition.dtype === 'bool') return condition;
  const test = ([x]: Tensor[]) => (x.dtype === 'bool' ? x : notEqual(x, 0));
  return withTensors('where', [condition], test, () => 'float64');
}

/** `a` where the condition is not zero, and `b` elsewhere. */
export const where = /* @__PURE__ */ checked(
  'where(condition, a, b)',
  <R extends Rank = Rank>(condition: Operand, a: Operand, b: Operand): Tensor<R> => {
    return withTensors('where', [a, b], ([t, e]) =>
      run('Select', { condition: isNonzero(condition), t, e }),
    );
  },
);
