import { engine, registerBackend } from '@tensorflow/tfjs-core';
import { BackendWasm } from './backend.js';
import { installGradients } from './gradients/tape.js';
import { BACKEND_NAME, registerKernels } from './kernels/register.js';
import { registerFlags } from './runtime/settings.js';
import { startRuntime } from './runtime/start.js';

/** Above the cpu backend and level with WebGL, as the official package is. */
const PRIORITY = 2;

/** tfjs calls a factory again for each `setBackend` that overlaps a start, and keeps only the last. */
let starting: Promise<BackendWasm> | undefined;

async function start(): Promise<BackendWasm> {
  try {
    const backend = new BackendWasm(await startRuntime());
    registerKernels(backend);
    installGradients();
    return backend;
  } finally {
    starting = undefined;
  }
}

export function install(): void {
  if (registerBackend(BACKEND_NAME, () => (starting ??= start()), PRIORITY)) registerFlags();
}

/** The started backend, whether or not it is the current one. */
export function startedBackend(caller: string): BackendWasm {
  const backend = engine().registry[BACKEND_NAME] as Partial<BackendWasm> | undefined;
  if (backend?.caller) return backend as BackendWasm;
  const cure = backend
    ? "another package has registered the name 'wasm': import tfjs-backend-argand alone"
    : "the backend is not ready: call `await tf.setBackend('wasm')` first";
  throw new Error(`${caller}: ${cure}.`);
}

/** The started backend, which must be the current one. */
export function activeBackend(caller: string): BackendWasm {
  const backend = startedBackend(caller);
  if (engine().backendName === BACKEND_NAME) return backend;
  throw new Error(
    `${caller}: the current backend is '${engine().backendName}': call \`await tf.setBackend('wasm')\` first.`,
  );
}

/** The number of threads in use, after the start. */
export function getThreadsCount(): number {
  return startedBackend('getThreadsCount').threads;
}
