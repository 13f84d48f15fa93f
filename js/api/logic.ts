// Comparisons and selection. They promote and broadcast as `add` does.
import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { isInteger } from '../dtypes.js';
import { run } from '../tfjs/engine.js';
import { binary, unary } from './elementwise.js';
import { besideOthers, type NumberDType, type Operand, withTensors } from './operands.js';
import { cast } from './tensors.js';

/** Beside int32, float32 would round both sides, and large neighbours would compare equal. */
const exactBesideIntegers: NumberDType = (numbers, beside) => {
  const usual = besideOthers(numbers, beside);
  return usual === 'float32' && beside.every(isInteger) ? 'float64' : usual;
};

const comparison = (name: string, kernel: string) => binary(name, kernel, exactBesideIntegers);

export const equal = /* @__PURE__ */ comparison('equal', 'Equal');
export const notEqual = /* @__PURE__ */ comparison('notEqual', 'NotEqual');
export const less = /* @__PURE__ */ comparison('less', 'Less');
export const lessEqual = /* @__PURE__ */ comparison('lessEqual', 'LessEqual');
export const greater = /* @__PURE__ */ comparison('greater', 'Greater');
export const greaterEqual = /* @__PURE__ */ comparison('greaterEqual', 'GreaterEqual');

/** A complex value is NaN if either part is, and finite if both are. */
const isNan = /* @__PURE__ */ unary('isNaN', 'IsNan');
const allFinite = /* @__PURE__ */ unary('isFinite', 'IsFinite');

export { allFinite as isFinite, isNan as isNaN };

/** `a` where the condition is not zero, and `b` elsewhere. */
export function where<R extends Rank = Rank>(
  condition: Operand,
  a: Operand,
  b: Operand,
): Tensor<R> {
  return withTensors('where', [a, b], ([t, e]) =>
    run('Select', { condition: cast(condition, 'bool'), t, e }),
  );
}
