// What the rest of the package asks of tfjs's engine.
import { type DataId, env, type KernelBackend, type Tensor } from '@tensorflow/tfjs-core';
import { internals } from './internals.js';

export { checkInternals } from './internals.js';

/** The name under which tfjs knows this backend. */
export const BACKEND_NAME = 'wasm';

/** Runs a kernel through the engine, so that `tidy`, gradients and the profiler see it. */
export function run<Result extends Tensor | Tensor[] = Tensor>(
  kernel: string,
  inputs: Record<string, Tensor> | Tensor[],
  attrs: object = {},
): Result {
  return internals().runKernel(kernel, inputs, attrs) as Result;
}

/** Shows the tape a call that bypassed the engine, so that it knows what `y` depends on. */
export function noteOnTape(kernel: string, inputs: Record<string, Tensor>, y: Tensor): void {
  if (internals().isTapeOn()) internals().addTapeNode(kernel, inputs, [y], null, [], {});
}

/** Whether a gradient is being taken, so that the engine may save tensors in the current scope. */
export const isUnderTape = (): boolean => internals().state.gradientDepth > 0;

/** Gradients and debug mode need to see each kernel, so no program may stand in for them. */
export const needsEachKernel = (): boolean => isUnderTape() || env().getBool('DEBUG');

/** The backend of that name, if it has been initialised. Unlike `findBackend`, this never starts it. */
export const initializedBackend = (name: string): KernelBackend | undefined =>
  internals().registry[name];

export const isRegistered = (backend: KernelBackend): boolean =>
  Object.values(internals().registry).includes(backend);

/** Unlike `getBackend`, this is safe while a backend is being initialised. */
export const currentBackendName = (): string | null => internals().backendName;

export const currentBackend = (): KernelBackend | null => internals().backendInstance;

/** Runs `work`, and tells `onKernel` the name of each kernel that it asks the engine for. */
export function watchingKernels<Result>(
  onKernel: (name: string) => void,
  work: () => Result,
): Result {
  const host = internals();
  const { runKernel } = host;
  host.runKernel = (name, inputs, attrs) => {
    onKernel(name);
    return runKernel.call(host, name, inputs, attrs);
  };
  try {
    return work();
  } finally {
    host.runKernel = runKernel;
  }
}

/** Whether the end of the innermost `tidy` would dispose the tensor. */
export const belongsToCurrentScope = (x: Tensor): boolean =>
  !x.kept && x.scopeId === currentScope();

/** The id of the innermost `tidy`, if one is running. */
export const currentScope = (): number | undefined => internals().state.activeScope?.id;

export const isScopeOpen = (scope: number): boolean =>
  internals().state.scopeStack.some(({ id }) => id === scope);

/** Whether some tensor, on any backend, has this data. */
export const isLive = (dataId: DataId): boolean => internals().state.tensorInfo.has(dataId);

/** How many nodes all tapes so far have had. */
export const tapeNodeCount = (): number => internals().state.nextTapeNodeId;

export const tensorCount = (): number => internals().state.numTensors;

/** An id that is greater than that of every tensor so far, and less than those of later ones. */
export const nextTensorId = (): number => internals().nextTensorId();

/** A string tensor of bytes, which need not be UTF-8. */
export const tensorOfStrings = (strings: Uint8Array[], shape: number[]): Tensor =>
  internals().makeTensor(strings, shape, 'string');
