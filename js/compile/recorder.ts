// Writes down the kernel calls of one run of a function, in the format of bindings/recording.h.
import { type DataId, Tensor, type TensorInfo, util, type Variable } from '@tensorflow/tfjs-core';
import { bytesPerElement, type DType, isComplex } from '../dtypes.js';
import type { KernelRow, Listener } from '../kernels/caller.js';
import { DTYPES } from '../runtime/protocol.js';
import type { DataStore } from '../store.js';
import { isReadingPixels } from '../tfjs/composites.js';
import { nextTensorId } from '../tfjs/engine.js';

/** A position among the tensors of the arguments, or a variable that the function closes over. */
export type Input = number | Variable;

/** Data that no recorded call computes. A constant has a handle, which the recording owns. */
export type Source = { dtype: DType; size: number } & ({ input: Input } | { handle: number });

interface Value {
  /** As in a use. */
  number: number;
  /** Whether it depends on an argument or a variable. */
  varies: boolean;
}

const STRINGS = 'it computes with strings';

const typeOf = (dtype: DType, shape: number[]) => [DTYPES.indexOf(dtype), shape.length, ...shape];

export class Recorder implements Listener {
  readonly sources: Source[] = [];
  /** The first reason why the run cannot be replayed. */
  obstacle: string | undefined;
  /** The tensors that were there before the run, and that kernels took as constants. */
  readonly closedOver = new Set<Tensor>();
  /** The data that was there before the run, and that it read into JavaScript. */
  readonly readData = new Set<DataId>();
  /** For the store to fill. */
  readonly created = new Set<DataId>();
  constantBytes = 0;
  /** The calls that have begun and not succeeded. After the run, these are Errors that it caught. */
  unfinishedCalls = 0;

  private readonly values = new Map<DataId, Value>();
  private readonly calls: number[][] = [];
  /** By dtype and size, the real constant that the run made last. */
  private readonly latestConstants = new Map<string, { handle: number; value: Value }>();
  private resultCount = 0;
  private readonly firstTensorId = nextTensorId();

  /** No two inputs may share a data id, nor may anything else have one of theirs. */
  constructor(
    private readonly store: DataStore,
    private readonly inputs: Map<DataId, Input>,
  ) {}

  refuse(obstacle: string): void {
    this.obstacle ??= obstacle;
  }

  onRead(dataId: DataId): void {
    if (this.inputs.has(dataId) || this.values.get(dataId)?.varies)
      this.refuse('it reads values that depend on an argument or a variable');
    else if (!this.created.has(dataId)) this.readData.add(dataId);
  }

  onWrite(): void {
    if (isReadingPixels()) this.refuse('it reads pixels, which may change');
  }

  onCall(row: KernelRow, tensors: TensorInfo[], message: number[]) {
    const uses = this.usesOf(tensors);
    const varies = tensors.some(({ dataId }) => this.values.get(dataId)?.varies);
    if (varies && row.shapeDependsOnValues)
      this.refuse(`the shape of the result of ${row.name} depends on values`);

    this.unfinishedCalls++;
    return (outputs?: TensorInfo[]) => {
      this.unfinishedCalls--;
      if (!outputs) {
        for (const { dataId } of tensors) this.onRead(dataId);
        return;
      }
      if (outputs.some(({ dtype }) => dtype === 'string')) this.refuse(STRINGS);
      // A view has its input's data id, and each use carries its own shape.
      const isView = ({ dataId }: TensorInfo) => dataId === tensors[0]?.dataId;
      if (this.obstacle || outputs.every(isView)) return;
      for (const output of outputs) {
        const number = this.resultCount++;
        if (!isView(output)) this.values.set(output.dataId, { number, varies });
      }
      const types = outputs.flatMap(({ dtype, shape }) => typeOf(dtype, shape));
      this.calls.push([row.index].concat(uses, outputs.length, types, message.length, message));
    };
  }

  /** What follows the sources in a recording: the calls, and these results. */
  finish(results: TensorInfo[]): Float64Array {
    return Float64Array.from([[this.calls.length], ...this.calls, this.usesOf(results)].flat());
  }

  private usesOf(tensors: TensorInfo[]): number[] {
    if (tensors.some(({ dtype }) => dtype === 'string')) this.refuse(STRINGS);
    return this.obstacle ? [] : [tensors.length].concat(tensors.flatMap((x) => this.useOf(x)));
  }

  private useOf(x: TensorInfo): number[] {
    const dtype = this.store.dtypeOf(x, 'compile');
    const value = this.values.get(x.dataId) ?? this.addSource(x, dtype);
    this.values.set(x.dataId, value);
    if (!value.varies && x instanceof Tensor && x.id < this.firstTensorId) this.closedOver.add(x);
    return [value.number, ...typeOf(dtype, x.shape)];
  }

  private addSource(x: TensorInfo, dtype: DType): Value {
    const { dataId, shape } = x;
    const size = util.sizeFromShape(shape);
    const input = this.inputs.get(dataId);
    if (input !== undefined)
      return { number: -this.sources.push({ dtype, size, input }), varies: true };

    // A loop may make the same large constant many times, and must not have to hold them all.
    const { store } = this;
    const kind = this.created.has(dataId) && !isComplex(dtype) ? `${dtype} ${size}` : undefined;
    const latest = kind && this.latestConstants.get(kind);
    const given = store.handleAt(x, 'compile');
    const bytesOf = (handle: number) => store.wasm.bytesOf(handle, 0);
    if (latest && haveSameBytes(bytesOf(given), bytesOf(latest.handle))) return latest.value;

    const handle = store.newHandleOf(x, 'compile');
    const value = { number: -this.sources.push({ dtype, size, handle }), varies: false };
    this.constantBytes += size * bytesPerElement(dtype);
    if (kind) this.latestConstants.set(kind, { handle, value });
    return value;
  }
}

function haveSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

export function releaseSources(store: DataStore, sources: Source[]): void {
  for (const source of sources) if ('handle' in source) store.wasm._releaseTensor(source.handle);
}
