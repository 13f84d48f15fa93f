// What the rest of the package asks of tfjs's engine.
import type { KernelBackend, Tensor } from '@tensorflow/tfjs-core';
import { internals } from './internals.js';

export { checkInternals } from './internals.js';

/** Runs a kernel through the engine, so that `tidy`, gradients and the profiler see it. */
export function run<Result extends Tensor | Tensor[] = Tensor>(
  kernel: string,
  inputs: Record<string, Tensor> | Tensor[],
  attrs: object = {},
): Result {
  return internals().runKernel(kernel, inputs, attrs) as Result;
}

/** Whether a gradient is being taken, so that the engine may save tensors in the current scope. */
export const isUnderTape = (): boolean => internals().state.gradientDepth > 0;

/** The backend of that name, if it has been initialised. Unlike `findBackend`, this never starts it. */
export const initializedBackend = (name: string): KernelBackend | undefined =>
  internals().registry[name];

/** Unlike `getBackend`, this is safe while a backend is being initialised. */
export const currentBackendName = (): string | null => internals().backendName;

/** A string tensor of bytes, which need not be UTF-8. */
export const tensorOfStrings = (strings: Uint8Array[], shape: number[]): Tensor =>
  internals().makeTensor(strings, shape, 'string');
