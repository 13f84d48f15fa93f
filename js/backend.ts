import {
  type BackendTimingInfo,
  type backend_util,
  type DataId,
  type DataType,
  engine,
  KernelBackend,
  type MemoryInfo,
  util,
} from '@tensorflow/tfjs-core';
import { arrayTypeOf, type DType, isComplex, isDouble, type Values } from './dtypes.js';
import { Caller } from './kernels/caller.js';
import type { BuildName, WasmModule } from './runtime/module.js';
import type { Runtime } from './runtime/start.js';
import { bytesOf, download, upload } from './transfer.js';

type BackendValues = backend_util.BackendValues;

/** What a data id stands for. It has no shape, because reshaped tensors share it. */
export interface Stored {
  dtype: DType;
  refCount: number;
  /** The tensor in WebAssembly, if it is there. */
  handle?: number;
  /** Otherwise its values: strings, or numbers that have moved in and not been used yet. */
  values?: Values | Uint8Array[];
}

export interface WasmMemoryInfo extends MemoryInfo {
  unreliable: boolean;
  /** Bytes of the buffers that live tensors hold, a shared buffer once. */
  numBytesInWasm: number;
  /** Bytes of FFT plans and packed weights. */
  numBytesInWasmCaches: number;
  numBytesInWasmHeap: number;
}

/** tfjs may hand over an array of another type than the dtype's. */
function typedAs(values: ArrayLike<number>, dtype: DType): Values {
  const ArrayType = arrayTypeOf(dtype);
  return values instanceof ArrayType ? values : new ArrayType(values);
}

/** Keeps track of tensor data for tfjs. The kernels are in kernels/. */
export class BackendWasm extends KernelBackend {
  private stored = new WeakMap<DataId, Stored>();
  private storedCount = 0;
  private live: { runtime: Runtime; caller: Caller } | undefined;

  /** @internal */
  constructor(runtime: Runtime) {
    super();
    this.live = { runtime, caller: new Caller(this, runtime.wasm) };
  }

  private get running(): { runtime: Runtime; caller: Caller } {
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
  get wasm(): WasmModule {
    return this.running.runtime.wasm;
  }

  /** @internal */
  get caller(): Caller {
    return this.running.caller;
  }

  /** @internal Gives a new data id to data that has one owner. */
  adopt(stored: Stored, dataId: DataId = {}): DataId {
    this.stored.set(dataId, stored);
    this.storedCount++;
    return dataId;
  }

  /** @internal Finds data, moving it in from another backend if it is there. */
  find(dataId: DataId, opName: string): Stored {
    const here = this.stored.get(dataId);
    if (here) return here;
    const home = engine().state.tensorInfo.get(dataId)?.backend;
    if (!home || home === this) throw new Error(`${opName}: the tensor is disposed.`);
    engine().moveData(this, dataId);
    return this.find(dataId, opName);
  }

  /** @internal The handle of numeric data. */
  handleOf(stored: Stored): number {
    if (stored.handle === undefined) {
      stored.handle = upload(this.wasm, bytesOf(stored.values as Values), stored.dtype);
      stored.values = undefined;
    }
    return stored.handle;
  }

  override write(values: BackendValues, shape: number[], dtype: DataType): DataId {
    if (dtype === 'string') return this.adopt({ dtype, refCount: 1, values });
    const size = util.sizeFromShape(shape);
    const length = isComplex(dtype) ? 2 * size : size;
    let numbers = typedAs(values as Values, dtype);
    // For an unused complex output, the gradient tape writes half as many zeros as it should.
    if (numbers.length === size && length > size && !numbers.some((value) => value !== 0)) {
      numbers = new (arrayTypeOf(dtype))(length);
    }
    if (numbers.length !== length) {
      throw new Error(`tensor: shape [${shape}] needs ${length} values, not ${numbers.length}.`);
    }
    return this.adopt({ dtype, refCount: 1, handle: upload(this.wasm, bytesOf(numbers), dtype) });
  }

  /** The other backend has let go by now, so this must not fail: the upload waits for first use. */
  override move(
    dataId: DataId,
    values: BackendValues,
    _shape: number[],
    dtype: DataType,
    refCount: number,
  ): void {
    const kept = dtype === 'string' ? values : typedAs(values as Values, dtype);
    this.adopt({ dtype, refCount, values: kept }, dataId);
  }

  override readSync(dataId: DataId): BackendValues {
    const { wasm } = this;
    const { handle, values, dtype } = this.find(dataId, 'read');
    return (
      handle === undefined ? values?.slice() : download(wasm, handle, dtype)
    ) as BackendValues;
  }

  override async read(dataId: DataId): Promise<BackendValues> {
    return this.readSync(dataId);
  }

  /** tfjs asks this only on its way to moving the data out, which is the last chance to refuse. */
  override refCount(dataId: DataId): number {
    const stored = this.stored.get(dataId);
    if (stored && (isDouble(stored.dtype) || isComplex(stored.dtype))) {
      throw new Error(
        `A ${stored.dtype} tensor cannot move from 'wasm' to another backend. Read its data and make a new one.`,
      );
    }
    return stored?.refCount ?? 0;
  }

  override incRef(dataId: DataId): void {
    this.find(dataId, 'incRef').refCount++;
  }

  override disposeData(dataId: DataId, force = false): boolean {
    const stored = this.stored.get(dataId);
    if (!stored) return true;
    if (--stored.refCount > 0 && !force) return false;
    if (stored.handle !== undefined) this.wasm.release(stored.handle);
    this.stored.delete(dataId);
    this.storedCount--;
    return true;
  }

  override numDataIds(): number {
    return this.storedCount;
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

  /** Ends the workers and lets go of the heap. */
  override dispose(): void {
    this.live?.runtime.threads.end();
    this.live = undefined;
    this.stored = new WeakMap();
    this.storedCount = 0;
  }
}
