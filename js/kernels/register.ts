import {
  getKernel,
  type KernelFunc,
  registerKernel,
  type TensorInfo,
  unregisterKernel,
} from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import { HOST_KERNELS } from './host_kernels.js';

export const BACKEND_NAME = 'wasm';

function register(kernelName: string, kernelFunc: KernelFunc): void {
  if (getKernel(kernelName, BACKEND_NAME)) unregisterKernel(kernelName, BACKEND_NAME);
  registerKernel({ kernelName, backendName: BACKEND_NAME, kernelFunc });
}

let isRegistered = false;

/**
 * Runs at the first start, not at import: only then is the C++ table there to read, and only then is
 * it certain that this package, and not the official one, has the name.
 */
export function registerKernels(first: BackendWasm): void {
  if (isRegistered) return;
  isRegistered = true;
  for (const row of first.caller.rows.values()) {
    if (/^[a-z]/.test(row.name)) continue;
    register(
      row.name,
      ({ backend, inputs, attrs }) =>
        (backend as BackendWasm).caller.call(row, inputs, attrs) as TensorInfo,
    );
  }
  for (const [name, kernel] of Object.entries(HOST_KERNELS)) {
    register(name, ({ backend, inputs, attrs }) =>
      kernel(backend as BackendWasm, inputs, attrs ?? {}),
    );
  }
}
