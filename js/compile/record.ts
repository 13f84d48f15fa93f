// Runs a function once under a recorder, and judges whether that run can stand for later ones.
import { type DataId, dispose, keep, type Tensor, Variable } from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import { runsInModule } from '../kernels/register.js';
import type { DataStore } from '../store.js';
import { tensorOf } from '../tfjs/doubles.js';
import { isLive, tensorCount, watchingKernels } from '../tfjs/engine.js';
import { allVariables, PassedVariable } from '../tfjs/variables.js';
import { type Outcome, runEagerly } from './eager.js';
import { type Input, Recorder, releaseSources, type Source } from './recorder.js';
import { fillTemplate } from './structure.js';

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
  /** It is good only as long as these are not disposed. */
  closedOver: Tensor[];
  readData: DataId[];
  /** If it is good for these passed variables only: the variable at each position, if any. */
  pinned?: (Variable | undefined)[];
}

/** What a function's earlier runs have shown. */
export interface History {
  /** Their tensors, and the ids of those. If the function uses them again, it has kept them. */
  passed: WeakSet<object>;
  produced: WeakSet<object>;
  /** The tape goes by the identity of tensors, so then it matters which arguments are the same. */
  takesGradients: boolean;
}

export interface Attempt extends Outcome {
  /** If there is neither a recording nor an obstacle, the next call should try again. */
  recording?: Recording;
  obstacle?: string;
  /** Copies of the arguments that the function may have kept. They must outlive its next call. */
  heldCopies: Tensor[];
}

const STATE = 'it keeps state in tensors that are not variables';

/** The same values under a data id that nothing else has. No data is copied. */
function privateCopy(store: DataStore, { dataId, shape, dtype }: Tensor): Tensor {
  const handle = store.newHandleOf(dataId, 'compile');
  const stored = { dtype: store.find(dataId, 'compile').dtype, refCount: 1, handle };
  return tensorOf(store.add(stored), shape, dtype);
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

/** tfjs draws every unseeded random number, or its seed, from `Math.random`. */
function runWatched(backend: BackendWasm, recorder: Recorder, call: () => unknown): Outcome {
  const { random } = Math;
  Math.random = () => {
    recorder.refuse('it draws random numbers without a seed');
    return random();
  };
  backend.caller.listener = recorder;
  backend.store.created = recorder.created;
  const onKernel = (name: string) => {
    if (!runsInModule(name))
      recorder.refuse(`the kernel ${name} runs outside the backend's own module`);
  };
  try {
    return watchingKernels(onKernel, () => runEagerly(call));
  } finally {
    Math.random = random;
    backend.caller.listener = undefined;
    backend.store.created = undefined;
  }
}

/** One run of a function under a recorder. */
class RecordedRun {
  readonly copies: Tensor[] = [];
  readonly recorder: Recorder;
  private readonly inputs = new Map<DataId, Input>();
  private readonly firstDataIds = new Map<Variable, DataId>();
  private readonly passed = new Map<Variable, PassedVariable>();
  /** Variables that were on another backend, where they could not be given data ids of their own. */
  private absent: Variable[] = [];
  private disposed: number[] = [];
  private newTensors = 0;

  constructor(
    private readonly backend: BackendWasm,
    private readonly tensors: Tensor[],
    private readonly keepsRepeats: boolean,
  ) {
    this.recorder = new Recorder(backend.store, this.inputs);
  }

  run(call: (tensors: Tensor[]) => unknown): Outcome {
    this.separateInputs();
    const before = tensorCount();
    try {
      const standIns = this.tensors.map((x, position) =>
        this.standInFor(x, this.keepsRepeats ? this.tensors.indexOf(x) : position),
      );
      const outcome = runWatched(this.backend, this.recorder, () => call(standIns));
      this.disposed = [...this.copies.keys()].filter((k) => this.copies[k].isDisposed);
      this.newTensors = tensorCount() - before - outcome.tensors.length + this.disposed.length;
      for (const position of this.disposed) this.tensors[position].dispose();
      return outcome;
    } finally {
      for (const variable of this.passed.values()) variable.stopWatching();
    }
  }

  /** Whether the function left tensors or variables behind, or disposed some that it had. */
  get changedState(): boolean {
    const { closedOver, readData } = this.recorder;
    const hasDisposed = [...closedOver].some((x) => x.isDisposed) || ![...readData].every(isLive);
    return this.newTensors > 0 || hasDisposed || this.copies.some((x) => x.kept);
  }

  get movedVariables(): boolean {
    return this.absent.some(({ dataId }) => this.backend.store.get(dataId));
  }

  finish({ result, tensors }: Outcome): Recording {
    const changed = [...this.firstDataIds]
      .filter(([variable, dataId]) => variable.dataId !== dataId && !variable.isDisposed)
      .map(([variable]) => variable);
    const isPinned = [...this.passed].some(([variable, { isNamed, isUsedDirectly }]) => {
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
      closedOver: [...recorder.closedOver],
      readData: [...recorder.readData],
      pinned: isPinned ? this.tensors.map(variableOrNothing) : undefined,
    };
  }

  /** Arguments, variables and constants can share a data id, and the recorder goes by those. */
  private separateInputs(): void {
    const { store } = this.backend;
    for (const x of this.tensors) this.copies.push(privateCopy(store, x));
    for (const [position, { dataId }] of this.copies.entries()) this.inputs.set(dataId, position);
    const variables = allVariables();
    separateVariables(store, variables);
    for (const variable of variables) {
      this.inputs.set(variable.dataId, variable);
      this.firstDataIds.set(variable, variable.dataId);
    }
    this.absent = variables.filter(({ dataId }) => !store.get(dataId));
  }

  private standInFor(x: Tensor, position: number): Tensor {
    if (!(x instanceof Variable)) return this.copies[position];
    const passed = this.passed.get(x) ?? new PassedVariable(x);
    this.passed.set(x, passed);
    return passed.standIn(this.copies[position]);
  }
}

export const isRepeated = (tensors: Tensor[], x: Tensor): boolean =>
  tensors.indexOf(x) !== tensors.lastIndexOf(x);

export const variableOrNothing = (x: Tensor): Variable | undefined =>
  x instanceof Variable ? x : undefined;

/**
 * Calls `fn`, whose arguments have `tensors` in them. What looks like state may be the filling of a
 * cache, or chance, so it is an obstacle only in the last attempt.
 */
export function record(
  backend: BackendWasm,
  fn: (...args: unknown[]) => unknown,
  { args, tensors }: { args: unknown[]; tensors: Tensor[] },
  { history, isLastAttempt }: { history: History; isLastAttempt: boolean },
): Attempt {
  if (tensors.some(({ dtype }) => dtype === 'string'))
    return { ...runEagerly(() => fn(...args)), obstacle: 'it takes strings', heldCopies: [] };

  const run = new RecordedRun(backend, tensors, history.takesGradients);
  const { recorder, copies } = run;
  let attempt: Attempt | undefined;
  try {
    attempt = { ...run.run((standIns) => fn(...fillTemplate(args, standIns))), heldCopies: [] };
    const closesOver = (known: WeakSet<object>) =>
      [...recorder.closedOver, ...recorder.readData].some((x) => known.has(x));
    const mayKeepArguments = closesOver(history.passed) && !isLastAttempt;
    const { changedState } = run;
    if (closesOver(history.produced) || (changedState && isLastAttempt)) recorder.refuse(STATE);

    if (mayKeepArguments || recorder.obstacle) {
      attempt.heldCopies = copies.filter((x) => !x.kept && !x.isDisposed).map(keep);
      for (const x of copies) history.produced.add(x).add(x.dataId);
    } else if (!changedState && !run.movedVariables) {
      const recording = run.finish(attempt);
      if (!recorder.obstacle) attempt.recording = recording;
    }
    attempt.obstacle = recorder.obstacle;
    return attempt;
  } catch (error) {
    dispose(attempt?.tensors);
    throw error;
  } finally {
    dispose(copies.filter((x) => !x.kept));
    if (!attempt?.recording) releaseSources(backend.store, recorder.sources);
  }
}
