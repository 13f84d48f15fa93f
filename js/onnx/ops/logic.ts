import type { Tensor } from '@tensorflow/tfjs-core';
import { equal } from '../../api/logic.js';
import { run } from '../../tfjs/engine.js';
import { commonTypeOf, elementwise } from '../broadcast.js';
import { BOOL, isWide } from '../element_types.js';
import { checkedWhole } from '../integers.js';
import { flag, type Operators, operator } from '../operator.js';
import type { Value } from '../value.js';

function binary(kernel: string) {
  return operator('a b', {}, (inputs) => {
    const type = commonTypeOf(inputs);
    const compare = (a: Tensor, b: Tensor) => {
      // Two integers that are not held exactly cannot be told apart.
      const mayBeInexact = isWide(type) && a.dtype === 'float64' && b.dtype === 'float64';
      return run(kernel, { a: mayBeInexact ? checkedWhole('an integer', a, 'float64') : a, b });
    };
    return elementwise(inputs, compare, BOOL);
  });
}

function isInfinite(x: Tensor, isNegative: boolean, isPositive: boolean): Tensor {
  if (isNegative && isPositive) return run('IsInf', { x });
  // NaN equals nothing.
  return equal(x, isNegative ? -Infinity : isPositive ? Infinity : NaN);
}

export function selected(mask: Value, x: Value, y: Value): Value {
  const select = (t: Tensor, e: Tensor, condition: Tensor) => run('Select', { condition, t, e });
  return elementwise([x, y, mask], select, commonTypeOf([x, y]));
}

export const LOGIC: Operators = {
  Equal: binary('Equal'),
  Less: binary('Less'),
  LessOrEqual: binary('LessEqual'),
  Greater: binary('Greater'),
  GreaterOrEqual: binary('GreaterEqual'),
  And: binary('LogicalAnd'),
  Or: binary('LogicalOr'),
  Xor: binary('LogicalXor'),
  Not: operator('x', {}, ([x]) => x.like(run('LogicalNot', { x: x.held() })), { since: 1 }),
  IsNaN: operator('x', {}, ([x]) => x.like(run('IsNan', { x: x.held() }), BOOL)),
  IsInf: operator(
    'x',
    { detect_negative: flag(true), detect_positive: flag(true) },
    ([x], detects) =>
      x.like(isInfinite(x.held(), detects.detect_negative, detects.detect_positive), BOOL),
  ),
  Where: operator('condition x y', {}, (inputs) => selected(...inputs)),
};
