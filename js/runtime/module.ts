import type { DType } from '../dtypes.js';

/** A row of the table in src/core/dtype.cpp. */
export interface TypeRow {
  name: string;
  /** Without the byte order; empty if NumPy has no such type. */
  numpy: string;
  tensorflowName: string;
  tensorflow: number;
  bytes: number;
  heldAs: DType;
}

/** What bindings/wasm exports. A view of the heap is good only until the next call. */
export interface WasmModule {
  /** A line for each kernel: its name, then those of its parameters. */
  kernelTable(): string;
  dtypeTable(): TypeRow[];

  /** The numbers that carry calls and replies, kept as they are if they must grow. */
  message(leastLength: number): Float64Array | null;
  /** The reply's length. This, `allocate` and `message` give -1 or null when they fail. */
  run(row: number, length: number): number;
  error(): string;

  allocate(dtype: number, size: number): number;
  release(handle: number): void;
  bytesOf(handle: number): Uint8Array;
  stage(): Uint8Array;
  splitStage(handle: number, first: number, count: number): void;
  joinStage(handle: number, first: number, count: number): void;

  tensorBytes(): number;
  cacheBytes(): number;
  heapBytes(): number;

  // Only in the builds with threads.
  prepareSeats(threads: number): number;
  setThreads(threads: number): void;
  lentChunks(): number;
  dismissThreads(): void;
}

export type BuildName = 'plain' | 'relaxed' | 'plain-threads' | 'relaxed-threads';

export interface Build {
  /** Base64 of the gzipped module. */
  binary: string;
  createModule(options: {
    wasmMemory?: WebAssembly.Memory;
    instantiateWasm(
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ): void;
  }): Promise<WasmModule>;
}
