// A recording, and the program that the module builds from it.
import { type DataId, type Tensor, Variable } from '@tensorflow/tfjs-core';
import type { Caller } from '../kernels/caller.js';
import { DTYPES } from '../runtime/protocol.js';
import type { DataStore } from '../store.js';
import { trackedTensor } from '../tfjs/doubles.js';
import { isLive } from '../tfjs/engine.js';
import { isRepeated, type Recording, variableOrNothing } from './record.js';
import { type Input, releaseSources } from './recorder.js';
import { fillTemplate } from './structure.js';

/** A variable that changes again within this many calls is not worth folding. */
const CALLS_TO_REPAY_FOLDING = 8;
/** One that has then stayed the same for this many is folded again. */
const CALLS_TO_SETTLE = 64;

/** A variable that the function only reads. While it is folded, the program has it as a constant. */
interface Weight {
  dataId: DataId;
  unchangedCalls: number;
  isFolded: boolean;
}

export class Program {
  private readonly weights = new Map<Variable, Weight>();
  private readonly closedOverVariables: Set<Variable>;
  /** It is built when it is first replayed, and again when a folded variable has changed. */
  private built: { number: number; inputs: Input[]; bytes: number } | undefined;

  constructor(
    private readonly store: DataStore,
    private readonly caller: Caller,
    readonly recording: Recording,
  ) {
    const { sources, assigned } = recording;
    const inputs = sources.flatMap((source) => ('input' in source ? [source.input] : []));
    this.closedOverVariables = new Set(
      [...inputs, ...assigned].filter((x) => typeof x !== 'number'),
    );
    for (const variable of this.closedOverVariables) {
      if (assigned.includes(variable)) continue;
      this.weights.set(variable, { dataId: variable.dataId, unchangedCalls: 0, isFolded: true });
    }
  }

  get bytes(): number {
    const { body, constantBytes } = this.recording;
    return body.byteLength + constantBytes + (this.built?.bytes ?? 0);
  }

  /** Whether something that the function closes over has been disposed. */
  get isStale(): boolean {
    const { closedOver, readData } = this.recording;
    for (const variable of this.closedOverVariables) if (variable.isDisposed) return true;
    return closedOver.some((x) => x.isDisposed) || !readData.every(isLive);
  }

  /** False if an assignment would reach other variables among the arguments than it did. */
  suits(tensors: Tensor[]): boolean {
    const { pinned, assigned } = this.recording;
    if (pinned) return tensors.every((x, position) => variableOrNothing(x) === pinned[position]);
    return assigned.every((target) => {
      if (typeof target !== 'number') return !tensors.includes(target);
      const x = tensors[target];
      return x instanceof Variable && !isRepeated(tensors, x) && !this.closedOverVariables.has(x);
    });
  }

  /** Assigns the variables only once every kernel has succeeded. */
  replay(tensors: Tensor[]): unknown {
    if (this.followWeights()) this.releaseBuilt();
    const { number, inputs } = this.build();
    const tensorAt = (input: Input) => (typeof input === 'number' ? tensors[input] : input);
    const handles = inputs.map((input) => this.handleOf(tensorAt(input)));
    const outputs = this.caller.replay(number, handles).map(trackedTensor);

    const { assigned, disposed, template } = this.recording;
    for (const [k, value] of outputs.splice(outputs.length - assigned.length).entries()) {
      (tensorAt(assigned[k]) as Variable).assign(value);
      value.dispose();
    }
    for (const position of disposed) tensors[position].dispose();
    return fillTemplate(template, outputs);
  }

  /** A line for each step. */
  describe(): string {
    return this.store.wasm.describe(this.build().number);
  }

  dispose(): void {
    this.releaseBuilt();
    releaseSources(this.store, this.recording.sources);
  }

  /** Returns whether the program must be built again. */
  private followWeights(): boolean {
    let isOutdated = false;
    for (const [{ dataId }, weight] of this.weights) {
      if (dataId !== weight.dataId) {
        isOutdated ||= weight.isFolded;
        weight.isFolded &&= weight.unchangedCalls >= CALLS_TO_REPAY_FOLDING;
        weight.dataId = dataId;
        weight.unchangedCalls = 0;
      } else if (++weight.unchangedCalls >= CALLS_TO_SETTLE && !weight.isFolded) {
        weight.isFolded = true;
        isOutdated = true;
      }
    }
    return isOutdated;
  }

  private build() {
    if (this.built) return this.built;
    const { sources, body } = this.recording;
    const inputs: Input[] = [];
    const handleOfInput = (input: Input) => {
      if (typeof input !== 'number' && this.weights.get(input)?.isFolded)
        return this.handleOf(input);
      inputs.push(input);
      return -1;
    };
    const head = sources.flatMap((source) => [
      DTYPES.indexOf(source.dtype),
      source.size,
      'handle' in source ? source.handle : handleOfInput(source.input),
    ]);
    const number = this.caller.compile([sources.length].concat(head), body);
    this.built = { number, inputs, bytes: this.store.wasm.programBytes(number) };
    return this.built;
  }

  private handleOf({ dataId }: Tensor): number {
    return this.store.handleAt(dataId, 'compile');
  }

  private releaseBuilt(): void {
    if (this.built) this.store.wasm.releaseProgram(this.built.number);
    this.built = undefined;
  }
}
