import { env } from '@tensorflow/tfjs-core';
import { relaxedSimd, simd, threads } from 'wasm-feature-detect';
import { checked } from '../arguments.js';
import { MAX_THREADS } from './protocol.js';

const MAX_DEFAULT_THREADS = 8;

let requestedThreads: number | undefined;

export function registerFlags(): void {
  env().registerFlag('WASM_HAS_SIMD_SUPPORT', simd);
  env().registerFlag('WASM_HAS_RELAXED_SIMD_SUPPORT', relaxedSimd);
  env().registerFlag('WASM_HAS_MULTITHREAD_SUPPORT', threads);
  env().registerFlag('WASM_USE_WINOGRAD', () => true);
}

/** Sets the number of threads for the next initialisation. A fraction is rounded down, and -1 restores the default. */
export const setThreadsCount = /* @__PURE__ */ checked(
  'setThreadsCount(count)',
  (count: number): void => {
    if (!(count >= 0 || count === -1)) {
      throw new Error(`setThreadsCount: the count must be 1 or more, not ${count}`);
    }
    requestedThreads =
      count === -1 ? undefined : Math.min(Math.max(Math.floor(count), 1), MAX_THREADS);
  },
);

export function wantedThreads(): number {
  const cores =
    globalThis.navigator?.hardwareConcurrency ??
    globalThis.process?.getBuiltinModule?.('node:os').availableParallelism() ??
    1;
  return requestedThreads ?? Math.min(Math.max(cores >> 1, 1), MAX_DEFAULT_THREADS);
}

/**
 * Has no effect: the binaries are inside the package's JavaScript, and the paths that programs pass
 * lead to those of the official backend.
 */
export const setWasmPaths = /* @__PURE__ */ checked(
  'setWasmPaths(prefixOrMap, usePlatformFetch?)',
  (
    _prefixOrMap: string | Record<string, string | undefined>,
    _usePlatformFetch = false,
  ): void => {},
);

/** Has no effect, like `setWasmPaths`. */
export const setWasmPath = /* @__PURE__ */ checked(
  'setWasmPath(path, usePlatformFetch?)',
  (_path: string, _usePlatformFetch = false): void => {},
);
