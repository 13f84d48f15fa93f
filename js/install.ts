import { registerBackend } from '@tensorflow/tfjs-core';
import { installDoubleMethods } from './api/double_methods.js';
import { BackendWasm } from './backend.js';
import { RULEBOOK } from './gradients/rules.js';
import { registerKernels } from './kernels/register.js';
import type { Builds } from './runtime/builds.js';
import { registerFlags } from './runtime/settings.js';
import { startRuntime } from './runtime/start.js';
import { fixComplexScalars } from './tfjs/complex_scalars.js';
import { refuseDoubleVariables } from './tfjs/doubles.js';
import { BACKEND_NAME, checkInternals, isRegistered } from './tfjs/engine.js';
import { hookTape } from './tfjs/tape.js';
import { watchRegistrations } from './tfjs/user_gradients.js';

/** Above the cpu backend and level with WebGL, as the official package is. */
const PRIORITY = 2;

/**
 * tfjs calls the factory again for each `setBackend` during initialisation, so those calls share
 * this promise.
 */
let initializing: Promise<BackendWasm> | undefined;

/** Kernels and hooks stay in place when the backend is removed, so they are installed only once. */
let isHooked = false;
let isInstalled = false;

const isOurs = (backend: unknown) => backend instanceof BackendWasm;

/**
 * If the backend is removed, or another is chosen, while it starts, tfjs drops it without disposing
 * it, and its workers would run on. tfjs registers a backend that it keeps as soon as the factory
 * resolves, so by the next task the answer is known.
 */
function endWorkersUnlessTaken(backend: BackendWasm): void {
  if (backend.threads === 1) return;
  const { threads } = backend.runtime;
  setTimeout(() => isRegistered(backend) || threads.end());
}

async function initialize(builds: Builds): Promise<BackendWasm> {
  checkInternals();
  const backend = new BackendWasm(await startRuntime(builds), RULEBOOK);
  if (!isHooked) {
    isHooked = true;
    registerKernels(backend);
    installDoubleMethods();
    refuseDoubleVariables();
    fixComplexScalars(isOurs);
    hookTape(RULEBOOK, isOurs);
  }
  endWorkersUnlessTaken(backend);
  return backend;
}

function factory(builds: Builds): Promise<BackendWasm> {
  initializing ??= initialize(builds).finally(() => {
    initializing = undefined;
  });
  return initializing;
}

/** Registers the backend with tfjs, unless another package has taken its name. */
export function install(builds: Builds, beforeStart?: () => void): void {
  // An app and a library in it may import different entries.
  if (isInstalled) return;
  isInstalled = true;
  const start = () => {
    beforeStart?.();
    return factory(builds);
  };
  if (!registerBackend(BACKEND_NAME, start, PRIORITY)) return;
  registerFlags();
  watchRegistrations();
}
