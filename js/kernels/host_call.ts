import type { NamedAttrMap, NamedTensorInfoMap, TensorInfo } from '@tensorflow/tfjs-core';
import type { DType } from '../dtypes.js';
import type { KernelHost } from './kernel_host.js';

interface ValuesOf {
  string: Uint8Array[];
  int32: Int32Array;
  float32: Float32Array;
}

type Output = { shape: number[]; values: Uint8Array[] | Int32Array };

/** One call of a kernel written in TypeScript: its arguments, checked as they are read. */
export class HostCall {
  constructor(
    private readonly name: string,
    private readonly backend: KernelHost,
    private readonly inputs: NamedTensorInfoMap,
    readonly attrs: NamedAttrMap,
  ) {}

  fail(cause: string): never {
    throw new Error(`${this.name}: ${cause}.`);
  }

  /** An input that has one of the dtypes, and the rank if that is given. */
  input<D extends keyof ValuesOf>(name: string, dtypes: D[], rank?: number) {
    const tensor = this.inputs[name];
    if (!tensor?.dataId) this.fail(`${name} must be a tensor`);
    const { shape, dataId } = tensor;
    const stored = this.backend.store.find(dataId, this.name);
    for (const dtype of [tensor.dtype, stored.dtype]) {
      if (!(dtypes as DType[]).includes(dtype)) {
        this.fail(`${name} must have dtype ${dtypes.join(' or ')} but has dtype ${dtype}`);
      }
    }
    if (rank !== undefined && shape.length !== rank) {
      this.fail(`${name} must have rank ${rank} but has shape [${shape}]`);
    }
    return { shape, dtype: tensor.dtype, values: this.backend.readSync(dataId) as ValuesOf[D] };
  }

  text(name: string): string {
    const value = this.attrs[name];
    return typeof value === 'string' ? value : this.fail(`${name} must be a string`);
  }

  integer(name: string, value: unknown = this.attrs[name]): number {
    if (Number.isSafeInteger(value)) return value as number;
    return this.fail(`${name} must be a whole number, not ${value}`);
  }

  /** Stores all of the results, or none if memory runs out. */
  outputs(...results: Output[]): TensorInfo[] {
    const stored: TensorInfo[] = [];
    try {
      for (const { shape, values } of results) {
        const dtype = Array.isArray(values) ? 'string' : 'int32';
        stored.push({ dataId: this.backend.write(values, shape, dtype), shape, dtype });
      }
    } catch (error) {
      for (const { dataId } of stored) this.backend.disposeData(dataId);
      throw error;
    }
    return stored;
  }
}
