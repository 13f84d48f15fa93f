import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';
import { activeBackend } from '../current_backend.js';
import { LINALG_RULES } from './gradients.js';

let isInstalled = false;

/** As `withTensors`. The first call adds the kernels' gradients to the backend's. */
export function withMatrices<Result extends Tensor | Tensor[] = Tensor>(
  caller: string,
  operands: Operand[],
  body: (tensors: Tensor[]) => Result,
): Result {
  if (!isInstalled) {
    activeBackend(caller).forExtensions.rulebook.add(LINALG_RULES);
    isInstalled = true;
  }
  return withTensors(caller, operands, body);
}
