import {
  getKernel,
  type KernelFunc,
  registerKernel,
  type TensorInfo,
  unregisterKernel,
} from '@tensorflow/tfjs-core';
import { isFusedKernel, noteFusedCall } from '../tfjs/composites.js';
import { BACKEND_NAME } from '../tfjs/engine.js';
import type { Inputs } from '../tfjs/tape.js';
import { HOST_KERNELS } from './host_kernels.js';
import type { KernelHost } from './kernel_host.js';

const moduleKernels = new WeakSet<KernelFunc>();

/**
 * Whether the kernel registered under this name computes in WebAssembly, so that a program can
 * replay it.
 */
export function runsInModule(name: string): boolean {
  const kernel = getKernel(name, BACKEND_NAME)?.kernelFunc;
  return kernel !== undefined && moduleKernels.has(kernel);
}

export function register(kernelName: string, kernelFunc: KernelFunc, isInModule: boolean): void {
  if (isInModule) moduleKernels.add(kernelFunc);
  if (getKernel(kernelName, BACKEND_NAME)) unregisterKernel(kernelName, BACKEND_NAME);
  registerKernel({ kernelName, backendName: BACKEND_NAME, kernelFunc });
}

/**
 * Runs at the first initialisation, not at import. Only then can the C++ table be read, and only then
 * is it certain that this package, and not the official one, owns the backend's name.
 */
export function registerKernels(first: KernelHost): void {
  for (const row of first.caller.rows.values()) {
    if (row.isPrivate) continue;
    const isFused = isFusedKernel(row.name);
    const kernel: KernelFunc = ({ backend, inputs, attrs = {} }) => {
      const output = (backend as KernelHost).caller.call(row, inputs, attrs) as TensorInfo;
      if (isFused)
        noteFusedCall({ kernel: row.name, inputs: inputs as Inputs, attrs, shape: output.shape });
      return output;
    };
    register(row.name, kernel, true);
  }
  for (const [name, kernel] of Object.entries(HOST_KERNELS)) {
    register(
      name,
      ({ backend, inputs, attrs }) => kernel(backend as KernelHost, inputs, attrs ?? {}),
      first.caller.rows.has(name),
    );
  }
}
