// The refusals that the functions of analysis share.
import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import { isFinite as areFinite, where } from '../api/logic.js';
import { describe } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { isComplex } from '../dtypes.js';
import { trackedTensor } from '../tfjs/doubles.js';
import { run } from '../tfjs/engine.js';

export function requirePositive(caller: string, name: string, value: number): void {
  if (!Number.isFinite(value) || value <= 0)
    throw new Error(`${caller}: ${name} must be a positive number, not ${describe(value)}.`);
}

export function requireRealSignal(caller: string, { dtype, rank }: Tensor): void {
  if (isComplex(dtype) || dtype === 'string')
    throw new Error(`${caller}: needs a real signal, not dtype ${dtype}.`);
  if (rank === 0) throw new Error(`${caller}: the signal must have at least one axis.`);
}

/**
 * Gives `x`, or throws if any of `isBad` is true. A program drops the steps that no result depends
 * on, so the caller must go on with the tensor that is returned.
 */
export function unlessAny(caller: string, isBad: Tensor, cause: string, x: Tensor): Tensor {
  const parameters = { isBad: run('Any', { x: isBad }), message: `${caller}: ${cause}` };
  const never = activeBackend(caller).caller.callByName<TensorInfo>('refuseIf', parameters);
  return where(trackedTensor(never), 0, x);
}

/** Gives `levels`, a summary of a signal that any NaN or infinity in it would reach, or throws. */
export function finiteLevels(caller: string, levels: Tensor): Tensor {
  const isBad = run('LogicalNot', { x: areFinite(levels) });
  return unlessAny(
    caller,
    isBad,
    'the signal is not finite everywhere, or too loud for its dtype',
    levels,
  );
}
