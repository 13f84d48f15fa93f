import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';

/**
 * As `withTensors`, for a filter. Its coefficients have no say in the precision of the signal, and
 * those that are plain numbers stay double.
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
