import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';

/**
 * As `withTensors`, for a filter. The coefficients do not affect the dtype that the signal gets,
 * and those given as plain numbers stay double.
 */
export function withCoefficients<Result extends Tensor | Tensor[]>(
  caller: string,
  coefficients: Operand[],
  signals: Operand[],
  body: (coefficients: Tensor[], signals: Tensor[]) => Result,
): Result {
  const withSignals = (filter: Tensor[]) =>
    withTensors(caller, signals, (tensors) => body(filter, tensors));
  return withTensors(caller, coefficients, withSignals, () => 'float64');
}
