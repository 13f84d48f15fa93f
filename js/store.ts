import type { DataId, TensorInfo } from '@tensorflow/tfjs-core';
import { arrayTypeOf, type DType, type Values } from './dtypes.js';
import { checked } from './runtime/message.js';
import type { WasmModule } from './runtime/module.js';
import { dtypeToRead } from './tfjs/labels.js';
import { bytesOf, download, upload } from './transfer.js';

/** What a data id stands for. It has no shape, because reshaped tensors share it. */
export interface Stored {
  dtype: DType;
  refCount: number;
  /** The tensor in WebAssembly, if it is there. */
  handle?: number;
  /**
   * The values, if there is no handle: strings, or numbers from another backend that have not been
   * used yet.
   */
  values?: Values | Uint8Array[];
  /**
   * For a large string tensor, the handle of its integer ids, kept after the first kernel that
   * needed them.
   */
  idsHandle?: number;
  /**
   * Handles of the same values in other dtypes. The cpu backend casts by changing only a tensor's
   * dtype, so one data id can arrive with several.
   */
  casts?: Map<DType, number>;
}

/** The data behind tfjs's data ids, with their reference counts. */
export class DataStore {
  private readonly entries = new WeakMap<DataId, Stored>();
  /** The number of data ids. */
  size = 0;
  /** While it is set, this collects the ids of new data. */
  created: Set<DataId> | undefined;

  /** `moveIn` fetches data from another backend, and says whether one had it. */
  constructor(
    readonly wasm: WasmModule,
    private readonly moveIn: (dataId: DataId) => boolean,
  ) {}

  /** Registers data under a new id, or under `movedId` if it comes from another backend. */
  add(stored: Stored, movedId?: DataId): DataId {
    const dataId = movedId ?? {};
    if (!movedId) this.created?.add(dataId);
    this.entries.set(dataId, stored);
    this.size++;
    return dataId;
  }

  /** Copies little-endian bytes into WebAssembly, as data with a reference count of 1. */
  addBytes(bytes: Uint8Array, dtype: DType): DataId {
    return this.add({ dtype, refCount: 1, handle: upload(this.wasm, bytes, dtype) });
  }

  /** The data, if it is on this backend. */
  get(dataId: DataId): Stored | undefined {
    return this.entries.get(dataId);
  }

  /** The data, moved in from another backend if need be. `opName` is for the error. */
  find(dataId: DataId, opName: string): Stored {
    const here = this.entries.get(dataId);
    if (here) return here;
    if (!this.moveIn(dataId)) throw new Error(`${opName}: the tensor is disposed.`);
    return this.find(dataId, opName);
  }

  /** The dtype in which kernels read a tensor. It can differ from `x.dtype`: see tfjs/labels.ts. */
  dtypeOf(x: TensorInfo, opName: string): DType {
    return dtypeToRead(x.dtype, this.find(x.dataId, opName).dtype);
  }

  /** The handle of numeric data in this dtype. It is uploaded, and converted, at its first use. */
  handleOf(stored: Stored, dtype: DType): number {
    const { wasm } = this;
    if (stored.handle === undefined) {
      stored.handle = upload(wasm, bytesOf(stored.values as Values), stored.dtype);
      stored.values = undefined;
    }
    if (dtype === stored.dtype) return stored.handle;
    stored.casts ??= new Map();
    if (!stored.casts.has(dtype)) {
      const values = new (arrayTypeOf(dtype))(download(wasm, stored.handle, stored.dtype));
      stored.casts.set(dtype, upload(wasm, bytesOf(values), dtype));
    }
    return stored.casts.get(dtype) as number;
  }

  /** The handle of a numeric tensor's values, in the dtype that `dtypeOf` gives. */
  handleAt(x: TensorInfo, opName: string): number {
    const stored = this.find(x.dataId, opName);
    return this.handleOf(stored, dtypeToRead(x.dtype, stored.dtype));
  }

  /** Another handle on the same values, which the caller must release. */
  newHandleOf(x: TensorInfo, opName: string): number {
    return checked(this.wasm, this.wasm.duplicate(this.handleAt(x, opName)));
  }

  retain(dataId: DataId): void {
    this.find(dataId, 'incRef').refCount++;
  }

  /** Drops one reference, or all of them. Returns whether the data is gone. */
  release(dataId: DataId, force = false): boolean {
    const stored = this.entries.get(dataId);
    if (!stored) return true;
    if (--stored.refCount > 0 && !force) return false;
    if (stored.handle !== undefined) this.wasm._releaseTensor(stored.handle);
    if (stored.idsHandle !== undefined) this.wasm._releaseTensor(stored.idsHandle);
    if (stored.casts) for (const handle of stored.casts.values()) this.wasm._releaseTensor(handle);
    this.entries.delete(dataId);
    this.size--;
    return true;
  }
}
