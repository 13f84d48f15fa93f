import {
  type BackendTimingInfo,
  type backend_util,
  type DataId,
  type DataType,
  KernelBackend,
  type MemoryInfo,
  util,
} from '@tensorflow/tfjs-core';
import { arrayTypeOf, type DType, isComplex, type Values } from './dtypes.js';
import { Caller } from './kernels/caller.js';
import { register } from './kernels/register.js';
import type { BuildName, TypeRow, WasmModule } from './runtime/module.js';
import type { Runtime } from './runtime/start.js';
import { DataStore } from './store.js';
import { checkMoveOut, moveIn, withMissingZeros } from './tfjs/data_moves.js';
import { outputOf } from './tfjs/doubles.js';
import type { Rulebook } from './tfjs/tape.js';
import { bytesOf, download } from './transfer.js';

type BackendValues = backend_util.BackendValues;

export interface WasmMemoryInfo extends MemoryInfo {
  unreliable: boolean;
  /** Bytes of the buffers that live tensors hold, a shared buffer once. */
  numBytesInWasm: number;
  /** Bytes of FFT plans, packed weights and the working memory of compiled functions. */
  numBytesInWasmCaches: number;
  numBytesInWasmHeap: number;
}

/** tfjs may hand over an array of another type than the dtype's. */
function typedAs(values: ArrayLike<number>, dtype: DType): Values {
  const ArrayType = arrayTypeOf(dtype);
  return values instanceof ArrayType ? values : new ArrayType(values);
}

interface Running {
  runtime: Runtime;
  store: DataStore;
  caller: Caller;
}

/** tfjs's interface to the tensor data. The kernels are in kernels/. */
export class BackendWasm extends KernelBackend {
  private live: Running | undefined;

  /**
   * The parts of the package that hold state, for the optional modules. In Node and in a script tag
   * such a module has its own copy of every file that it imports, so it must reach these through
   * the backend.
   * @internal
   */
  readonly forExtensions: {
    rulebook: Rulebook;
    outputOf: typeof outputOf;
    register: typeof register;
  };

  /**
   * The dtypes that files can hold. The table is read at the start, because a full heap would have
   * no room for it later.
   * @internal
   */
  readonly typeTable: TypeRow[];

  /** @internal */
  constructor(runtime: Runtime, rulebook: Rulebook) {
    super();
    this.forExtensions = { rulebook, outputOf, register };
    this.typeTable = JSON.parse(runtime.wasm.dtypeTable());
    const store = new DataStore(runtime.wasm, (dataId) => moveIn(this, dataId));
    this.live = { runtime, store, caller: new Caller(store) };
  }

  private get running(): Running {
    if (!this.live)
      throw new Error("The 'wasm' backend has been removed, and its tensors with it.");
    return this.live;
  }

  /** Which of the four WebAssembly builds is in use. */
  get build(): BuildName {
    return this.running.runtime.build;
  }

  get threads(): number {
    return this.running.runtime.threads.count;
  }

  /** @internal */
  get isRemoved(): boolean {
    return !this.live;
  }

  /** @internal */
  get runtime(): Runtime {
    return this.running.runtime;
  }

  /** @internal */
  get wasm(): WasmModule {
    return this.running.runtime.wasm;
  }

  /** @internal */
  get caller(): Caller {
    return this.running.caller;
  }

  /** @internal */
  get store(): DataStore {
    return this.running.store;
  }

  override write(values: BackendValues, shape: number[], dtype: DataType): DataId {
    this.caller.listener?.onWrite();
    if (dtype === 'string') return this.store.add({ dtype, refCount: 1, values });
    const size = util.sizeFromShape(shape);
    const length = isComplex(dtype) ? 2 * size : size;
    const numbers = withMissingZeros(typedAs(values as Values, dtype), size, dtype);
    if (numbers.length !== length) {
      throw new Error(`tensor: shape [${shape}] needs ${length} values, not ${numbers.length}.`);
    }
    return this.store.addBytes(bytesOf(numbers), dtype);
  }

  /**
   * Takes over data from another backend, which has already released it. A failure would lose the
   * data, so the upload waits until its first use.
   */
  override move(
    dataId: DataId,
    values: BackendValues,
    _shape: number[],
    dtype: DataType,
    refCount: number,
  ): void {
    const kept = dtype === 'string' ? values : typedAs(values as Values, dtype);
    this.store.add({ dtype, refCount, values: kept }, dataId);
  }

  override readSync(dataId: DataId): BackendValues {
    const { wasm } = this;
    this.caller.listener?.onRead(dataId);
    const { handle, values, dtype } = this.store.find(dataId, 'read');
    return (
      handle === undefined ? values?.slice() : download(wasm, handle, dtype)
    ) as BackendValues;
  }

  override async read(dataId: DataId): Promise<BackendValues> {
    return this.readSync(dataId);
  }

  override refCount(dataId: DataId): number {
    const stored = this.live?.store.get(dataId);
    if (stored) checkMoveOut(stored.dtype);
    return stored?.refCount ?? 0;
  }

  override incRef(dataId: DataId): void {
    this.store.retain(dataId);
  }

  override disposeData(dataId: DataId, force = false): boolean {
    return this.live?.store.release(dataId, force) ?? true;
  }

  override numDataIds(): number {
    return this.live?.store.size ?? 0;
  }

  override memory(): WasmMemoryInfo {
    return {
      unreliable: false,
      numBytesInWasm: this.wasm.tensorBytes(),
      numBytesInWasmCaches: this.wasm.cacheBytes(),
      numBytesInWasmHeap: this.wasm.heapBytes(),
    } as WasmMemoryInfo;
  }

  override async time(work: () => void): Promise<BackendTimingInfo> {
    const start = util.now();
    work();
    return { kernelMs: util.now() - start };
  }

  override floatPrecision(): 32 {
    return 32;
  }

  /** Ends the workers and releases the heap. */
  override dispose(): void {
    this.live?.runtime.threads.end();
    this.live = undefined;
  }
}
