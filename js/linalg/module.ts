// The WebAssembly module for linear algebra, which starts at its first use.

import { createModule } from '../builds/linalg_glue.js';
import type { Runtime } from '../runtime/start.js';

/** The functions of src/linalg/linalg.h. */
// biome-ignore format: one line for each factorisation
export const FUNCTIONS = [
  'solve', 'solveTriangular', 'inv', 'det', 'slogdet',
  'cholesky',
  'qr',
  'svd', 'svdvals', 'lstsq', 'pinv', 'matrixRank',
  'eigh', 'eigvalsh', 'eig', 'eigvals',
] as const;

export type FunctionName = (typeof FUNCTIONS)[number];

/**
 * What bindings/linalg exports. It has a list of tensors, which each of FUNCTIONS replaces by its
 * results. What gives false has failed, and left an `error`. A view is good until the next call.
 */
export interface LinalgModule extends Record<FunctionName, (flag: boolean) => boolean> {
  /** A dtype, a rank and the extents. */
  type(): Int32Array;
  /** Appends an uninitialised tensor of `type`. */
  push(): boolean;
  loadType(index: number): void;
  bytesOf(index: number, plane: number): Uint8Array;
  count(): number;
  clear(): void;
  error(): string;
}

/** A heap cannot shrink, and this one holds nothing between calls, so a larger one is dropped. */
const MOST_KEPT_BYTES = 2 ** 26;

let compileBinary: () => WebAssembly.Module;
let compiled: WebAssembly.Module | undefined;

/** Each goes with its backend's runtime, when `tf.removeBackend` drops that. */
const instances = new WeakMap<Runtime, LinalgModule>();

/** Each entry says how its hosts get the binary. */
export function useBinary(compile: () => WebAssembly.Module): void {
  compileBinary = compile;
}

function instantiate(): LinalgModule {
  compiled ??= compileBinary();
  const instantiateWasm = (
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance) => void,
  ) => receive(new WebAssembly.Instance(compiled as WebAssembly.Module, imports));
  return createModule({ instantiateWasm });
}

/** Runs `work` on the backend's instance, and leaves that empty. */
export function withModule<Result>(runtime: Runtime, work: (wasm: LinalgModule) => Result): Result {
  const wasm = instances.get(runtime) ?? instantiate();
  instances.set(runtime, wasm);
  try {
    return work(wasm);
  } finally {
    wasm.clear();
    if (wasm.type().buffer.byteLength > MOST_KEPT_BYTES) instances.delete(runtime);
  }
}
