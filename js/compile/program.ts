// A recording, and the program that the module builds from it.
import { type DataId, type Tensor, Variable } from '@tensorflow/tfjs-core';
import type { Caller } from '../kernels/caller.js';
import { NEXT_INPUT, packSources } from '../runtime/recording.js';
import type { DataStore } from '../store.js';
import { trackedTensor } from '../tfjs/doubles.js';
import { isLive } from '../tfjs/engine.js';
import { countSteps } from '../tfjs/optimizers.js';
import { isRepeated, knownAs, type Recording } from './record.js';
import { type Input, releaseSources } from './recorder.js';
import { holds } from './settings.js';
import { fillTemplate } from './structure.js';

/** A variable that changes again within this many calls is not worth folding. */
const CALLS_TO_REPAY_FOLDING = 8;
/** Once such a variable has stayed the same for this many calls, it is folded again. */
const CALLS_TO_SETTLE = 64;

/** A variable that the function only reads. While it is folded, the program has it as a constant. */
interface Weight {
  dataId: DataId;
  unchangedCalls: number;
  isFolded: boolean;
}

export interface StepTime {
  /** The step's line in `explain()`. */
  step: string;
  ms: number;
}

const tensorAt = (input: Input, tensors: Tensor[]) =>
  typeof input === 'number' ? tensors[input] : input;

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

  /** Whether something that the function closes over has been disposed, or a setting has changed. */
  get isStale(): boolean {
    const { closedOver, readData, settings } = this.recording;
    for (const variable of this.closedOverVariables) if (variable.isDisposed) return true;
    for (const x of closedOver) if (x.isDisposed) return true;
    return !readData.every(isLive) || !settings.every(holds);
  }

  /** False if an assignment or a gradient would reach other tensors than it did when recorded. */
  suits(tensors: Tensor[]): boolean {
    const { pinned, assigned, closedOver } = this.recording;
    if (pinned) return tensors.every((x, position) => knownAs(x, closedOver) === pinned[position]);
    return assigned.every((target) => {
      if (typeof target !== 'number') return !tensors.includes(target);
      const x = tensors[target];
      return x instanceof Variable && !isRepeated(tensors, x) && !this.closedOverVariables.has(x);
    });
  }

  /** For a signature: which of the arguments are variables, or tensors that the function closes over. */
  identitiesOf(tensors: Tensor[]): string {
    const { closedOver } = this.recording;
    const known = tensors.flatMap((x, at) =>
      knownAs(x, closedOver) ? `#${at} has id ${x.id}` : [],
    );
    return known.join(' and ') || 'none is a variable or closed over';
  }

  assignedVariables(tensors: Tensor[]): Variable[] {
    return this.recording.assigned.map((input) => tensorAt(input, tensors) as Variable);
  }

  /** Assigns the variables only once every kernel has succeeded. */
  replay(tensors: Tensor[]): unknown {
    const { number, handles } = this.bind(tensors);
    const outputs = this.caller.replay(number, handles).map(trackedTensor);

    const { assigned, steps, disposed, template } = this.recording;
    for (const [k, value] of outputs.splice(outputs.length - assigned.length).entries()) {
      (tensorAt(assigned[k], tensors) as Variable).assign(value);
      value.dispose();
    }
    for (const [optimizer, count] of steps) countSteps(optimizer, count);
    for (const position of disposed) tensors[position].dispose();
    return fillTemplate(template, outputs);
  }

  /** Runs it to time its steps. No variable is assigned. */
  profile(tensors: Tensor[]): StepTime[] {
    const { number, handles } = this.bind(tensors);
    const times = this.caller.profile(number, handles);
    const steps = this.describe().split('\n');
    return times.map((ms, k) => ({ step: steps[k], ms }));
  }

  /** A line for each step. */
  describe(): string {
    const { wasm } = this.store;
    const lines = wasm.describe(this.build().number);
    if (lines === null) throw new Error(wasm.error());
    return lines;
  }

  dispose(): void {
    this.releaseBuilt();
    releaseSources(this.store, this.recording.sources);
  }

  /** The program as the variables now need it, and the handles of its inputs for one call. */
  private bind(tensors: Tensor[]) {
    if (this.followWeights()) this.releaseBuilt();
    const { number, inputs } = this.build();
    return { number, handles: inputs.map((input) => this.handleOf(tensorAt(input, tensors))) };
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
      return NEXT_INPUT;
    };
    const head = packSources(sources, (source) =>
      'handle' in source ? source.handle : handleOfInput(source.input),
    );
    const number = this.caller.compile(head, body);
    this.built = { number, inputs, bytes: this.store.wasm.programBytes(number) };
    return this.built;
  }

  private handleOf(x: Tensor): number {
    return this.store.handleAt(x, 'compile');
  }

  private releaseBuilt(): void {
    if (this.built) this.store.wasm.releaseProgram(this.built.number);
    this.built = undefined;
  }
}
