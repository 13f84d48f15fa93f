// The WebAssembly module for linear algebra, which starts at its first use.

import type { DType } from '../dtypes.js';
import { DTYPES } from '../runtime/protocol.js';
import type { Runtime } from '../runtime/start.js';

/** The functions of src/linalg/linalg.h. */
// biome-ignore format: one line for each factorisation
export const FUNCTIONS = [
  'solve', 'solveTriangular', 'inv', 'det', 'slogdet', 'cofactors',
  'cholesky',
  'qr',
  'svd', 'svdvals', 'lstsq', 'pinv', 'matrixRank',
  'eigh', 'eigvalsh', 'vanishingTerms', 'eig', 'eigvals',
] as const;

export type FunctionName = (typeof FUNCTIONS)[number];

/**
 * What bindings/linalg exports. A function that can fail returns 0 on success, and otherwise the
 * length of its error message.
 */
interface Exports extends Record<FunctionName, (option: number) => number> {
  memory: WebAssembly.Memory;
  _initialize(): void;
  /** The address of an array through which a tensor's dtype, rank and extents are passed. */
  typeAddress(): number;
  typeLength(): number;
  causeAddress(): number;
  tensorCount(): number;
  clearTensors(): void;
  planeAddress(index: number, plane: number): number;
  pushTensor(): number;
  loadType(index: number): void;
}

export interface TensorType {
  dtype: DType;
  shape: number[];
}

/** An instance. It has a list of tensors, which a function replaces by its results. */
export class LinalgModule {
  private readonly wasm: Exports;

  constructor(compiled: WebAssembly.Module) {
    const env = { emscripten_notify_memory_growth() {} };
    this.wasm = new WebAssembly.Instance(compiled, { env }).exports as unknown as Exports;
    this.wasm._initialize();
  }

  get heapBytes(): number {
    return this.wasm.memory.buffer.byteLength;
  }

  /** Appends an uninitialised tensor, and gives its index. */
  push({ dtype, shape }: TensorType): number {
    const type = this.typeView();
    const mostAxes = type.length - 2;
    if (shape.length > mostAxes) throw new Error(`rank ${shape.length} is above ${mostAxes}`);
    type.set([DTYPES.indexOf(dtype), shape.length, ...shape]);
    this.check(this.wasm.pushTensor());
    return this.wasm.tensorCount() - 1;
  }

  /** Gives the types of the results. */
  run(name: FunctionName, option: number): TensorType[] {
    this.check(this.wasm[name](option));
    return Array.from({ length: this.wasm.tensorCount() }, (_, index) => {
      this.wasm.loadType(index);
      const [dtype, rank, ...extents] = this.typeView();
      return { dtype: DTYPES[dtype], shape: extents.slice(0, rank) };
    });
  }

  /** A view that is good until the next call. */
  plane(index: number, plane: number, bytes: number): Uint8Array {
    // An address above 2 GiB arrives negative.
    const address = this.wasm.planeAddress(index, plane) >>> 0;
    return new Uint8Array(this.wasm.memory.buffer, address, bytes);
  }

  clear(): void {
    this.wasm.clearTensors();
  }

  private typeView(): Int32Array {
    return new Int32Array(this.wasm.memory.buffer, this.wasm.typeAddress(), this.wasm.typeLength());
  }

  private check(causeLength: number): void {
    if (causeLength === 0) return;
    const cause = new Uint8Array(this.wasm.memory.buffer, this.wasm.causeAddress(), causeLength);
    throw new Error(String.fromCharCode(...cause));
  }
}

/**
 * A WebAssembly heap cannot shrink. This one holds nothing between calls, so an instance that grows
 * beyond this size is discarded.
 */
const MOST_KEPT_BYTES = 2 ** 26;

let compileBinary: () => WebAssembly.Module;
let compiled: WebAssembly.Module | undefined;

/** An instance is freed with its backend's runtime, when `tf.removeBackend` drops that. */
const instances = new WeakMap<Runtime, LinalgModule>();

/** Each entry of the package calls this with the way that its hosts compile the binary. */
export function useBinary(compile: () => WebAssembly.Module): void {
  compileBinary = compile;
}

/** Runs `work` on the backend's instance, and clears the instance's tensors afterwards. */
export function withModule<Result>(
  runtime: Runtime,
  work: (module: LinalgModule) => Result,
): Result {
  compiled ??= compileBinary();
  const module = instances.get(runtime) ?? new LinalgModule(compiled);
  instances.set(runtime, module);
  try {
    return work(module);
  } finally {
    module.clear();
    if (module.heapBytes > MOST_KEPT_BYTES) instances.delete(runtime);
  }
}
