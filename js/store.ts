import type { DataId } from '@tensorflow/tfjs-core';
import type { DType, Values } from './dtypes.js';
import { checked } from './runtime/message.js';
import type { WasmModule } from './runtime/module.js';
import { bytesOf, upload } from './transfer.js';

/** What a data id stands for. It has no shape, because reshaped tensors share it. */
export interface Stored {
  dtype: DType;
  refCount: number;
  /** The tensor in WebAssembly, if it is there. */
  handle?: number;
  /** Otherwise its values: strings, or numbers that have moved in and not been used yet. */
  values?: Values | Uint8Array[];
  /** For many strings, the tensor of their ids in WebAssembly, once a kernel has needed it. */
  idsHandle?: number;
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

  /** Data that moves in from another backend has an id already. */
  add(stored: Stored, movedId?: DataId): DataId {
    const dataId = movedId ?? {};
    if (!movedId) this.created?.add(dataId);
    this.entries.set(dataId, stored);
    this.size++;
    return dataId;
  }

  /** Copies little-endian bytes into WebAssembly, as data with one owner. */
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

  /** The handle of numeric data, which is uploaded at its first use. */
  handleOf(stored: Stored): number {
    if (stored.handle === undefined) {
      stored.handle = upload(this.wasm, bytesOf(stored.values as Values), stored.dtype);
      stored.values = undefined;
    }
    return stored.handle;
  }

  /** The same by data id. `opName` is for the error. */
  handleAt(dataId: DataId, opName: string): number {
    return this.handleOf(this.find(dataId, opName));
  }

  /** Another handle on the same numeric data, which the caller must release. */
  newHandleOf(dataId: DataId, opName: string): number {
    return checked(this.wasm, this.wasm.duplicate(this.handleAt(dataId, opName)));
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
    this.entries.delete(dataId);
    this.size--;
    return true;
  }
}
