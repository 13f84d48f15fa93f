// Records the step of a loop, and runs the loop inside the module.
import {
  type DataId,
  dispose,
  keep,
  type Tensor,
  type TensorInfo,
  util,
} from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import type { DType } from '../dtypes.js';
import { numberOfSource, packSources, type SourceType } from '../runtime/recording.js';
import { tensorOf, trackedTensor } from '../tfjs/doubles.js';
import { forbidAssignments } from '../tfjs/variables.js';
import { CallRecorder } from './call_recorder.js';
import { privateCopy } from './record.js';

/** Ends a run before it assigns a variable, so that the step can be run again from the start. */
class Assignment extends Error {}

/**
 * Whatever the step closes over becomes an operand of the loop's kernel. A compiled function around
 * the loop then sees one call, with all that it depends on.
 */
export class StepRecorder extends CallRecorder {
  private readonly outer: CallRecorder | undefined;
  private readonly standIns: Tensor[];
  private readonly sources: (SourceType & { position: number })[] = [];
  private readonly closedOver: TensorInfo[] = [];
  /** They keep the data of `closedOver` alive, which the step may dispose. */
  private readonly holders: Tensor[] = [];

  /** `first` are the arguments of one step: the carry, and a slice of each sequence. */
  constructor(backend: BackendWasm, first: Tensor[]) {
    super(backend);
    const { listener } = backend.caller;
    this.outer = listener instanceof CallRecorder ? listener : undefined;
    this.standIns = first.map((x) => privateCopy(backend.store, x));
  }

  /** Gives the recording, or nothing if `whyUncompiled` has a reason. */
  record(step: (args: Tensor[]) => Tensor[]): Float64Array | undefined {
    const allowAssignments = forbidAssignments(() => {
      this.refuse('it assigns a variable');
      throw new Assignment();
    }, Number.POSITIVE_INFINITY);
    try {
      const results = this.listenTo(() => step(this.standIns));
      if (this.unfinishedCalls > 0) this.refuse('it catches the Error of a kernel');
      const body = this.finish(results);
      return this.whyUncompiled ? undefined : body;
    } catch (error) {
      if (error instanceof Assignment) return undefined;
      throw error;
    } finally {
      allowAssignments();
    }
  }

  /** Gives the last carry, and then the stacked outputs. */
  runLoop(body: Float64Array, carry: Tensor[], sequences: Tensor[], reverse: boolean): Tensor[] {
    if (this.outer) this.outer.usesExtension ||= this.usesExtension;
    const outputs = this.backend.caller.callByName<TensorInfo[]>('scan', {
      operands: [...carry, ...sequences, ...this.closedOver],
      carryCount: carry.length,
      sequenceCount: sequences.length,
      step: packSources(this.sources, ({ position }) => position).concat(Array.from(body)),
      reverse,
    });
    return outputs.map(trackedTensor);
  }

  dispose(): void {
    dispose(this.holders);
  }

  protected isInput(dataId: DataId): boolean {
    return this.standIns.some((x) => x.dataId === dataId) || this.outer?.varies(dataId) === true;
  }

  protected onConstantRead(dataId: DataId): void {
    this.outer?.onRead(dataId);
  }

  protected addSource(x: TensorInfo, dtype: DType): number {
    let position = this.standIns.findIndex(({ dataId }) => dataId === x.dataId);
    if (position < 0) {
      position = this.standIns.length + this.closedOver.push(x) - 1;
      this.backend.store.retain(x.dataId);
      this.holders.push(keep(tensorOf(x.dataId, x.shape, x.dtype)));
    }
    return numberOfSource(
      this.sources.push({ dtype, size: util.sizeFromShape(x.shape), position }) - 1,
    );
  }
}
