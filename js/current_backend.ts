import { checked } from './arguments.js';
import type { BackendWasm } from './backend.js';
import { BACKEND_NAME, currentBackendName, initializedBackend } from './tfjs/engine.js';

/** The initialised backend, whether or not it is the current one. */
function readyBackend(caller: string): BackendWasm {
  const backend = initializedBackend(BACKEND_NAME) as Partial<BackendWasm> | undefined;
  if (backend?.caller) return backend as BackendWasm;
  const advice = backend
    ? "another package has registered the name 'wasm': import tfjs-backend-argand alone"
    : "the backend is not ready: call `await tf.setBackend('wasm')` first";
  throw new Error(`${caller}: ${advice}.`);
}

/** The initialised backend, which must be the current one. */
export function activeBackend(caller: string): BackendWasm {
  const backend = readyBackend(caller);
  if (currentBackendName() === BACKEND_NAME) return backend;
  throw new Error(
    `${caller}: the current backend is '${currentBackendName()}': call \`await tf.setBackend('wasm')\` first.`,
  );
}

/** The number of threads in use, once the backend is ready. */
export const getThreadsCount = /* @__PURE__ */ checked('getThreadsCount()', (): number => {
  return readyBackend('getThreadsCount').threads;
});
