// Writes down the kernel calls of one run of some code, and notices what a replay could not repeat.
import type { DataId, TensorInfo } from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import type { DType } from '../dtypes.js';
import type { KernelRow, Listener } from '../kernels/caller.js';
import { runsInModule } from '../kernels/register.js';
import { EXTENSION_ROW } from '../runtime/protocol.js';
import { RecordingWriter, type Use } from '../runtime/recording.js';
import { isReadingPixels } from '../tfjs/composites.js';
import { watchingKernels } from '../tfjs/engine.js';

const STRINGS = 'it computes with strings';

/** A subclass decides what becomes of the data that no recorded call computes. */
export abstract class CallRecorder implements Listener {
  /** The first reason why the run cannot be replayed. */
  whyUncompiled: string | undefined;
  /** The calls that have begun and not succeeded. After the run, these are Errors that it caught. */
  unfinishedCalls = 0;
  /** Whether a replay needs the module for linear algebra. */
  usesExtension = false;

  private readonly writer = new RecordingWriter();
  private readonly numbers = new Map<DataId, number>();
  /** Computed data that depends on an input. */
  private readonly varying = new Set<DataId>();

  constructor(protected readonly backend: BackendWasm) {}

  /** Whether the data will have other values in a replay, although no recorded call computes it. */
  protected abstract isInput(dataId: DataId): boolean;
  /** Makes the tensor a source of the recording, and returns the number by which it is used. */
  protected abstract addSource(x: TensorInfo, dtype: DType): number;
  /** The run has read values into JavaScript that a replay will not change. */
  protected abstract onConstantRead(dataId: DataId): void;

  /** Runs `work`, and listens to it in place of any other recorder. */
  listenTo<Result>(work: () => Result): Result {
    const { caller } = this.backend;
    const [{ random }, outer] = [Math, caller.listener];
    // tfjs draws every unseeded random number, or its seed, from `Math.random`.
    Math.random = () => {
      this.refuse('it draws random numbers without a seed');
      return random();
    };
    caller.listener = this;
    const onKernel = (name: string) => {
      if (!runsInModule(name))
        this.refuse(`the kernel ${name} runs outside the backend's own module`);
    };
    try {
      return watchingKernels(onKernel, work);
    } finally {
      Math.random = random;
      caller.listener = outer;
    }
  }

  refuse(reason: string): void {
    this.whyUncompiled ??= reason;
  }

  /** Whether the data may have other values in a replay. */
  varies(dataId: DataId): boolean {
    return this.varying.has(dataId) || this.isInput(dataId);
  }

  onRead(dataId: DataId): void {
    if (this.varies(dataId))
      this.refuse('it reads values that depend on an argument or a variable');
    else this.onConstantRead(dataId);
  }

  onWrite(): void {
    if (isReadingPixels()) this.refuse('it reads pixels, which may change');
  }

  onCall(row: KernelRow, tensors: TensorInfo[], message: number[]) {
    const uses = this.usesOf(tensors);
    const varies = tensors.some(({ dataId }) => this.varies(dataId));
    if (varies && row.shapeDependsOnValues)
      this.refuse(`the shape of the result of ${row.name} depends on values`);

    this.usesExtension ||= row.name === EXTENSION_ROW;
    this.unfinishedCalls++;
    return (outputs?: TensorInfo[]) => {
      this.unfinishedCalls--;
      if (!outputs) {
        for (const { dataId } of tensors) this.onRead(dataId);
        return;
      }
      if (outputs.some(({ dtype }) => dtype === 'string')) this.refuse(STRINGS);
      // A reshaped tensor has its input's data id, and each use carries its own shape.
      const isReshaped = ({ dataId }: TensorInfo) => dataId === tensors[0]?.dataId;
      if (this.whyUncompiled || outputs.every(isReshaped)) return;
      const first = this.writer.addCall(row.index, uses, outputs, message);
      for (const [k, output] of outputs.entries()) {
        if (isReshaped(output)) continue;
        this.numbers.set(output.dataId, first + k);
        if (varies) this.varying.add(output.dataId);
      }
    };
  }

  /** What follows the sources in a recording: the calls, and these results. */
  finish(results: TensorInfo[]): Float64Array {
    return this.writer.finish(this.usesOf(results));
  }

  protected useOf(x: TensorInfo): Use {
    const dtype = this.backend.store.dtypeOf(x, 'compile');
    const number = this.numbers.get(x.dataId) ?? this.addSource(x, dtype);
    this.numbers.set(x.dataId, number);
    return { number, dtype, shape: x.shape };
  }

  private usesOf(tensors: TensorInfo[]): Use[] {
    if (tensors.some(({ dtype }) => dtype === 'string')) this.refuse(STRINGS);
    return this.whyUncompiled ? [] : tensors.map((x) => this.useOf(x));
  }
}
