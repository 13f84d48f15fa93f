// Records a compiled function, whose inputs are its arguments and the variables.
import { type DataId, Tensor, type TensorInfo, util, type Variable } from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import { bytesPerElement, type DType, isComplex } from '../dtypes.js';
import { numberOfSource, type SourceType, type Use } from '../runtime/recording.js';
import type { DataStore } from '../store.js';
import { nextTensorId } from '../tfjs/engine.js';
import { CallRecorder } from './call_recorder.js';

/** A position among the tensors of the arguments, or a variable that the function closes over. */
export type Input = number | Variable;

/** Data that no recorded call computes. A constant has a handle, which the recording owns. */
export type Source = SourceType & ({ input: Input } | { handle: number });

export class Recorder extends CallRecorder {
  readonly sources: Source[] = [];
  /** The tensors that were there before the run, and that kernels took as constants. */
  readonly closedOver = new Set<Tensor>();
  /** The data that was there before the run, and that it read into JavaScript. */
  readonly readData = new Set<DataId>();
  constantBytes = 0;

  /** The store adds the data that is made during the run. */
  private readonly created = new Set<DataId>();
  /** By dtype and size, the real constant that the run made last. */
  private readonly latestConstants = new Map<string, { handle: number; number: number }>();
  private readonly firstTensorId = nextTensorId();

  /** No two inputs may share a data id, nor may anything else have one of theirs. */
  constructor(
    backend: BackendWasm,
    private readonly inputs: Map<DataId, Input>,
  ) {
    super(backend);
  }

  override listenTo<Result>(work: () => Result): Result {
    const { store } = this.backend;
    store.created = this.created;
    try {
      return super.listenTo(work);
    } finally {
      store.created = undefined;
    }
  }

  protected isInput(dataId: DataId): boolean {
    return this.inputs.has(dataId);
  }

  protected onConstantRead(dataId: DataId): void {
    if (!this.created.has(dataId)) this.readData.add(dataId);
  }

  protected override useOf(x: TensorInfo): Use {
    if (x instanceof Tensor && x.id < this.firstTensorId && !this.varies(x.dataId))
      this.closedOver.add(x);
    return super.useOf(x);
  }

  protected addSource(x: TensorInfo, dtype: DType): number {
    const add = (source: Source) => numberOfSource(this.sources.push(source) - 1);
    const { dataId, shape } = x;
    const size = util.sizeFromShape(shape);
    const input = this.inputs.get(dataId);
    if (input !== undefined) return add({ dtype, size, input });

    // A loop may make the same large constant many times, and must not have to hold them all.
    const { store } = this.backend;
    const kind = this.created.has(dataId) && !isComplex(dtype) ? `${dtype} ${size}` : undefined;
    const latest = kind && this.latestConstants.get(kind);
    const given = store.handleAt(x, 'compile');
    const bytesOf = (handle: number) => store.wasm.bytesOf(handle, 0);
    if (latest && haveSameBytes(bytesOf(given), bytesOf(latest.handle))) return latest.number;

    const handle = store.newHandleOf(x, 'compile');
    const number = add({ dtype, size, handle });
    this.constantBytes += size * bytesPerElement(dtype);
    if (kind) this.latestConstants.set(kind, { handle, number });
    return number;
  }
}

function haveSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

export function releaseSources(store: DataStore, sources: Source[]): void {
  for (const source of sources) if ('handle' in source) store.wasm._releaseTensor(source.handle);
}
