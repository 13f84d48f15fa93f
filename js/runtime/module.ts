import type { DType } from '../dtypes.js';
import type { Extension } from './extension.js';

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

/** `Kernel` in bindings/kernel.h. */
export interface KernelDescription {
  name: string;
  /** The parameters' names, separated by spaces. */
  parameters: string;
  isPrivate?: true;
  comparesStrings?: true;
  shapeDependsOnValues?: true;
}

/** What bindings/wasm exports. A view of the heap is good only until the next call. */
export interface WasmModule {
  /** JSON: a `KernelDescription` for each kernel. */
  kernelTable(): string;
  /** JSON: a `TypeRow` for each type. */
  dtypeTable(): string;

  /** The array that carries calls and replies. If it has to grow, its contents are kept. */
  message(leastLength: number): Float64Array | null;
  /**
   * Runs a kernel, and returns the reply's length. A function that fails returns -1 or null, and
   * `error` then gives the cause.
   */
  _runKernel(row: number, length: number): number;
  error(): string;

  /** Builds a program from the recording in the message, and gives its number. */
  compile(length: number): number;
  profile(program: number, length: number, now: () => number): number;
  /** As `_runKernel`, for a message of the handles of the program's inputs. */
  _replay(program: number, length: number): number;
  describe(program: number): string | null;
  programBytes(program: number): number;
  releaseProgram(program: number): void;

  /** Builds a stream around a program, from the arguments in the message, and gives its number. */
  openStream(program: number, length: number): number;
  streamBlock(stream: number): Float32Array;
  streamLatency(stream: number): number;
  /** Gives 1 if it has stopped for a report, and must be called again for the rest of the block. */
  _runStream(stream: number, count: number): number;
  streamReport(stream: number, index: number): Uint8Array;
  /** Gives a new handle. */
  streamState(stream: number, index: number): number;
  setStreamState(stream: number, index: number, handle: number): number;
  resetStream(stream: number): number;
  releaseStream(stream: number): void;

  allocate(dtype: number, size: number): number;
  duplicate(handle: number): number;
  _releaseTensor(handle: number): void;
  bytesOf(handle: number, plane: number): Uint8Array;
  staging(): Uint8Array;
  splitStaged(handle: number, first: number, count: number): void;
  joinStaged(handle: number, first: number, count: number): void;

  useWinograd(isAllowed: boolean): void;

  tensorBytes(): number;
  cacheBytes(): number;
  heapBytes(): number;

  /** The host sets it, for the steps that bindings/wasm/call_extension.js runs. */
  extension?: Extension;

  // Only in the builds with threads.
  prepareWorkers(threads: number): number;
  setThreads(threads: number): void;
  workerChunks(): number;
  stopWorkers(): void;
}

export type BuildName = 'plain' | 'relaxed' | 'plain-threads' | 'relaxed-threads';

/** Emscripten's JavaScript for a build. */
export type CreateModule<Exports = WasmModule> = (options: {
  wasmMemory?: WebAssembly.Memory;
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance) => void,
  ): void;
}) => Promise<Exports>;

export interface Build {
  compiled: WebAssembly.Module;
  createModule: CreateModule;
}

/** A new instance, with a heap of its own unless it is given one. */
export function instantiate(
  { compiled, createModule }: Build,
  wasmMemory?: WebAssembly.Memory,
): Promise<WasmModule> {
  return new Promise((resolve, reject) => {
    createModule({
      wasmMemory,
      instantiateWasm: (imports, receive) =>
        void WebAssembly.instantiate(compiled, imports).then(receive).catch(reject),
    }).then(resolve, reject);
  });
}
