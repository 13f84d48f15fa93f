// Runs a function once under a recorder, and judges whether that run can stand for later ones.
import {
  type DataId,
  dispose,
  keep,
  type Optimizer,
  type Tensor,
  Variable,
} from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import type { DataStore } from '../store.js';
import { tensorOf } from '../tfjs/doubles.js';
import { isLive, tapeNodeCount, tensorCount } from '../tfjs/engine.js';
import { type OptimizerUses, STEP_COUNT, watchingOptimizers } from '../tfjs/optimizers.js';
import { allVariables, PassedVariable } from '../tfjs/variables.js';
import type { EagerFunction, Outcome } from './eager.js';
import { type Input, Recorder, releaseSources, type Source } from './recorder.js';
import { holds, type Setting, settingOf, settingsOfOptimizer } from './settings.js';
import { type Arguments, fillTemplate } from './structure.js';

export interface Recording {
  sources: Source[];
  /** The calls and the results: those of the function, and then the new values of `assigned`. */
  body: Float64Array;
  assigned: Input[];
  /** The positions of the arguments that the function disposes. */
  disposed: number[];
  /** The function's result, for its structure and its other values. */
  template: unknown;
  constantBytes: number;
  usesExtension: boolean;
  /** The recording is valid only as long as none of these tensors and data are disposed. */
  closedOver: Set<Tensor>;
  readData: DataId[];
  /** The recording is valid only as long as these keep their values. */
  settings: Setting[];
  /** How many steps each optimiser takes in a call. */
  steps: Map<Optimizer, number>;
  /**
   * Set if the recording is valid only for the very variables and closed-over tensors that were
   * passed. It has the one that was at each position.
   */
  pinned?: (Tensor | undefined)[];
}

/** What a function's earlier runs have shown. */
export interface History {
  /** The arguments and results of those runs, and their data ids. A later use shows that it kept them. */
  passed: WeakSet<object>;
  produced: WeakSet<object>;
}

export interface Attempt extends Outcome {
  /** If there is neither a recording nor a reason against one, the next call should try again. */
  recording?: Recording;
  whyUncompiled?: string;
  /** Copies of the arguments that the function may have kept. They must outlive its next call. */
  heldCopies: Tensor[];
  optimizers: Optimizer[];
}

const STATE = "it keeps state outside variables, in tensors or in an optimiser's settings";

/** The same values under a data id that nothing else has. No data is copied. */
export function privateCopy(store: DataStore, x: Tensor): Tensor {
  const handle = store.newHandleOf(x, 'compile');
  const stored = { dtype: store.dtypeOf(x, 'compile'), refCount: 1, handle };
  return tensorOf(store.add(stored), x.shape, x.dtype);
}

function separateVariables(store: DataStore, variables: Variable[]): void {
  for (const variable of variables) {
    const isShared = (store.get(variable.dataId)?.refCount ?? 0) > 1;
    if (!isShared || variable.dtype === 'string') continue;
    const copy = privateCopy(store, variable);
    variable.assign(copy);
    copy.dispose();
  }
}

/** One run of a function under a recorder. */
class RecordedRun {
  readonly copies: Tensor[] = [];
  readonly recorder: Recorder;
  readonly optimizers: OptimizerUses = new Map();
  private readonly inputs = new Map<DataId, Input>();
  private readonly firstDataIds = new Map<Variable, DataId>();
  private readonly passed = new Map<Variable, PassedVariable>();
  /** Variables that were on another backend, where they could not be given data ids of their own. */
  private absent: Variable[] = [];
  private disposed: number[] = [];
  private newTensors = 0;
  private takesGradients = false;
  private hasChangedSettings = false;

  constructor(
    private readonly backend: BackendWasm,
    private readonly tensors: Tensor[],
  ) {
    this.recorder = new Recorder(backend, this.inputs);
  }

  /** `optimizers` are those that the function used in its last run. */
  run(call: (tensors: Tensor[]) => Outcome, optimizers: Optimizer[]): Outcome {
    this.separateInputs();
    const [before, tapeNodes] = [tensorCount(), tapeNodeCount()];
    // An optimiser's tensors are left out, since `setLearningRate` makes a new one even for the same rate.
    const rates = optimizers
      .flatMap(settingsOfOptimizer)
      .filter(({ value }) => typeof value !== 'object');
    try {
      const standIns = this.standIns();
      const outcome = watchingOptimizers(optimizers, this.optimizers, () =>
        this.recorder.listenTo(() => call(standIns)),
      );
      this.takesGradients = tapeNodeCount() > tapeNodes;
      this.hasChangedSettings = !rates.every(holds);
      this.disposed = [...this.copies.keys()].filter((k) => this.copies[k].isDisposed);
      this.newTensors = tensorCount() - before - outcome.tensors.length + this.disposed.length;
      for (const position of this.disposed) this.tensors[position].dispose();
      return outcome;
    } finally {
      for (const variable of this.passed.values()) variable.stopWatching();
    }
  }

  /** Whether it left tensors or variables behind, disposed some that it had, or changed an optimiser. */
  get changedState(): boolean {
    const { closedOver, readData } = this.recorder;
    const hasDisposed = [...closedOver].some((x) => x.isDisposed) || ![...readData].every(isLive);
    const hasKept = this.newTensors > 0 || this.copies.some((x) => x.kept);
    return hasKept || hasDisposed || this.hasChangedSettings;
  }

  get movedVariables(): boolean {
    return this.absent.some(({ dataId }) => this.backend.store.get(dataId));
  }

  finish({ result, tensors }: Outcome): Recording {
    const changed = [...this.firstDataIds]
      .filter(([variable, dataId]) => variable.dataId !== dataId && !variable.isDisposed)
      .map(([variable]) => variable);
    const isPinned =
      this.takesGradients ||
      [...this.passed].some(([variable, { isNamed, isUsedDirectly }]) => {
        const isAliased = isUsedDirectly || isRepeated(this.tensors, variable);
        return isNamed || (changed.includes(variable) && isAliased);
      });
    const { recorder } = this;
    const body = recorder.finish([...tensors, ...changed]);
    return {
      sources: recorder.sources,
      body,
      assigned: changed.map((x) => (this.passed.has(x) && !isPinned ? this.tensors.indexOf(x) : x)),
      disposed: this.disposed,
      template: result,
      constantBytes: recorder.constantBytes,
      usesExtension: recorder.usesExtension,
      closedOver: recorder.closedOver,
      readData: [...recorder.readData],
      settings: this.settings(),
      steps: new Map([...this.optimizers].map(([optimizer, { steps }]) => [optimizer, steps])),
      pinned: isPinned ? this.tensors.map((x) => knownAs(x, recorder.closedOver)) : undefined,
    };
  }

  private settings(): Setting[] {
    const ofOptimizers = [...this.optimizers].flatMap(([optimizer, { readsCount }]) => [
      ...settingsOfOptimizer(optimizer),
      ...(readsCount ? [settingOf(optimizer, STEP_COUNT)] : []),
    ]);
    if (!this.takesGradients) return ofOptimizers;
    const inputs = this.recorder.sources.map((source) => 'input' in source && source.input);
    const variables = [...inputs.filter((x) => x instanceof Variable), ...this.passed.keys()];
    return [...ofOptimizers, ...variables.map((variable) => settingOf(variable, 'trainable'))];
  }

  /** Arguments, variables and constants can share a data id, and the recorder goes by those. */
  private separateInputs(): void {
    const { store } = this.backend;
    // The function may also close over an argument. The copy keeps the argument's id, so that a
    // gradient tape sees the two as one tensor.
    for (const x of this.tensors)
      this.copies.push(Object.assign(privateCopy(store, x), { id: x.id }));
    for (const [position, { dataId }] of this.copies.entries()) this.inputs.set(dataId, position);
    const variables = allVariables();
    separateVariables(store, variables);
    for (const variable of variables) {
      this.inputs.set(variable.dataId, variable);
      this.firstDataIds.set(variable, variable.dataId);
    }
    this.absent = variables.filter(({ dataId }) => !store.get(dataId));
  }

  /** A tensor that is passed twice has one stand-in, which is that of its first position. */
  private standIns(): Tensor[] {
    const byTensor = new Map<Tensor, Tensor>();
    return this.tensors.map((x, position) => {
      const standIn = byTensor.get(x) ?? this.standInFor(x, position);
      byTensor.set(x, standIn);
      return standIn;
    });
  }

  private standInFor(x: Tensor, position: number): Tensor {
    if (!(x instanceof Variable)) return this.copies[position];
    const passed = new PassedVariable(x);
    this.passed.set(x, passed);
    return passed.standIn(this.copies[position]);
  }
}

export const isRepeated = (tensors: Tensor[], x: Tensor): boolean =>
  tensors.indexOf(x) !== tensors.lastIndexOf(x);

/** The tensor, if a function could also reach it by another way than as an argument. */
export const knownAs = (x: Tensor, closedOver: Set<Tensor>): Tensor | undefined =>
  x instanceof Variable || closedOver.has(x) ? x : undefined;

/**
 * Calls `fn` and records it. Tensors that it leaves behind may only be a cache that it fills once, and
 * an Error that it catches may be rare. So it is refused for those only in the last attempt.
 */
export function record(
  backend: BackendWasm,
  fn: EagerFunction,
  { values, tensors, optimizers: passed }: Arguments,
  {
    history,
    optimizers,
    isLastAttempt,
  }: { history: History; optimizers: Optimizer[]; isLastAttempt: boolean },
): Attempt {
  if (tensors.some(({ dtype }) => dtype === 'string'))
    return { ...fn.run(values), whyUncompiled: 'it takes strings', heldCopies: [], optimizers };

  const run = new RecordedRun(backend, tensors);
  const { recorder, copies } = run;
  for (const optimizer of passed) run.optimizers.set(optimizer, { steps: 0, readsCount: false });
  let attempt: Attempt | undefined;
  try {
    const outcome = run.run((standIns) => fn.run(fillTemplate(values, standIns)), optimizers);
    attempt = { ...outcome, heldCopies: [], optimizers: [...run.optimizers.keys()] };
    if ([...run.optimizers.values()].some(({ steps, readsCount }) => steps > 0 && readsCount))
      recorder.refuse('it reads the step count of an optimiser that it advances');
    if (outcome.tensors.some(({ kept }) => kept)) recorder.refuse('it calls tf.keep on a result');
    const hasCaught = recorder.unfinishedCalls > 0;
    if (hasCaught && isLastAttempt) recorder.refuse('it catches the Error of a kernel');
    const closesOver = (known: WeakSet<object>) =>
      [...recorder.closedOver, ...recorder.readData].some((x) => known.has(x));
    const mayKeepArguments = closesOver(history.passed) && !isLastAttempt;
    const { changedState } = run;
    if (closesOver(history.produced) || (changedState && isLastAttempt)) recorder.refuse(STATE);

    if (mayKeepArguments || recorder.whyUncompiled) {
      attempt.heldCopies = copies.filter((x) => !x.kept && !x.isDisposed).map(keep);
      for (const x of copies) history.produced.add(x).add(x.dataId);
    } else if (!changedState && !hasCaught && !run.movedVariables) {
      const recording = run.finish(attempt);
      if (!recorder.whyUncompiled) attempt.recording = recording;
    }
    attempt.whyUncompiled = recorder.whyUncompiled;
    return attempt;
  } catch (error) {
    dispose(attempt?.tensors);
    throw error;
  } finally {
    dispose(copies.filter((x) => !x.kept));
    if (!attempt?.recording) releaseSources(backend.store, recorder.sources);
  }
}
