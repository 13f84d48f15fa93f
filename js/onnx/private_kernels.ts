import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { trackedTensor } from '../tfjs/doubles.js';
import { noteOnTape } from '../tfjs/engine.js';

/** Runs a kernel that is not registered with tfjs, and has no gradient. */
export function runPrivate(kernel: string, inputs: Record<string, Tensor>, attrs: object): Tensor {
  const { caller } = activeBackend('run');
  const y = trackedTensor(caller.callByName<TensorInfo>(kernel, { ...inputs, ...attrs }));
  noteOnTape(kernel, inputs, y);
  return y;
}
