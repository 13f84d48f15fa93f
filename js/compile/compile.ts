import { dispose, type Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { BackendWasm } from '../backend.js';
import { activeBackend } from '../current_backend.js';
import { currentBackend, isUnderTape, needsEachKernel } from '../tfjs/engine.js';
import { type OptimizerUses, watchingOptimizers } from '../tfjs/optimizers.js';
import { type Entry, SignatureCache } from './cache.js';
import { EagerFunction, isInCompiledFunction, type Outcome } from './eager.js';
import { Program, type StepTime } from './program.js';
import { type History, type Recording, record } from './record.js';
import { withRollback } from './rollback.js';
import { SignatureMemo } from './signature_memo.js';
import { type Arguments, areUnchanged, argumentsOf } from './structure.js';
import type { Snapshot } from './typed_arrays.js';

export interface CompileOptions {
  /** Throw, instead of warning, if the function cannot be replayed. */
  strict?: boolean;
}

export interface Compiled<Args extends unknown[], Result, This = unknown> {
  (this: This, ...args: Args): Result;
  /** For each signature so far, the steps of its program, or why it has none. */
  explain(): string;
  /**
   * The time of each step of the program for these arguments. If there is none yet, the function is
   * first called until there is.
   */
  profile(this: Compiled<Args, Result, This> | This, ...args: Args): StepTime[];
  /** Frees the programs. */
  dispose(): void;
}

/** The first run makes what is made once, such as an optimiser's variables. The others are recorded. */
const MAX_RUNS = 3;

/** An outer compiled function records the kernels itself. */
const mustRunEagerly = () => needsEachKernel() || isInCompiledFunction();

function requireRecordable(caller: string): void {
  if (isUnderTape() || isInCompiledFunction())
    throw new Error(`${caller}: cannot be called under a gradient tape or in a compiled function.`);
}

class CompiledFunction {
  readonly cache = new SignatureCache();
  private readonly signatures = new SignatureMemo();
  private readonly fn: EagerFunction;
  private readonly history: History = { passed: new WeakSet(), produced: new WeakSet() };
  private backend: BackendWasm | undefined;
  private hasWarned = false;

  constructor(
    fn: (...args: never[]) => unknown,
    private readonly isStrict: boolean,
    private readonly caller = 'compile',
    private readonly recordsFirstRun = false,
  ) {
    this.fn = new EagerFunction(fn as (...args: unknown[]) => unknown, 'compile');
  }

  call(values: unknown[]): unknown {
    const backend = currentBackend();
    if (!(backend instanceof BackendWasm) || mustRunEagerly()) return this.fn.run(values).result;
    const args = this.signatures.argumentsOf(values, this.cache.latestSnapshots);
    const entry = this.entryForCall(backend, args);
    if (entry.program) return this.replay(entry.program, args);
    return this.runItself(backend, entry, args).result;
  }

  profile(values: unknown[]): StepTime[] {
    const backend = activeBackend('profile');
    requireRecordable('profile');
    const args = argumentsOf(values);
    const entry = this.entryForCall(backend, args);
    while (!entry.program) {
      if (entry.whyUncompiled)
        throw new Error(`profile: the function has no program, because ${entry.whyUncompiled}.`);
      dispose(this.runItself(backend, entry, args).tensors);
    }
    return entry.program.profile(args.tensors);
  }

  /** Runs the function, and records it if the entry is due for that. */
  runItself(backend: BackendWasm, entry: Entry, args: Arguments): Outcome {
    if (entry.whyUncompiled && this.isStrict) throw this.refusal(entry.whyUncompiled);
    const wasRefused = entry.whyUncompiled !== undefined;
    let outcome: Outcome;
    if (wasRefused) outcome = this.fn.run(args.values);
    else if (entry.runs === 0 && !this.recordsFirstRun) outcome = this.runFirst(entry, args);
    else outcome = this.record(backend, entry, args);
    // A first run may do what later ones do not, such as draw a layer's weights.
    if (entry.runs === 0 && this.recordsFirstRun) entry.whyUncompiled = undefined;
    if (entry.whyUncompiled && !wasRefused) this.report(entry.whyUncompiled, outcome);
    entry.runs++;
    const { history } = this;
    for (const x of args.tensors) history.passed.add(x).add(x.dataId);
    for (const x of outcome.tensors) {
      history.produced.add(x);
      if (backend.store.get(x.dataId)?.refCount === 1) history.produced.add(x.dataId);
    }
    return outcome;
  }

  explain(): string {
    const sections = [...this.cache.entries].map(([signature, { program, whyUncompiled }]) => {
      const steps =
        program?.describe() ?? `not compiled: ${whyUncompiled ?? 'it needs more calls'}`;
      return `${signature}\n${steps.trimEnd().replace(/^/gm, '  ')}`;
    });
    return sections.join('\n');
  }

  private entryForCall(backend: BackendWasm, { signature, tensors, snapshots }: Arguments): Entry {
    if (backend !== this.backend) this.cache.clear();
    this.backend = backend;
    const entry = this.entryFor(signature, snapshots);
    if (!entry.program || entry.program.suits(tensors)) return entry;
    return this.entryFor(`${signature}, where ${entry.program.identitiesOf(tensors)}`, snapshots);
  }

  private entryFor(signature: string, snapshots: Snapshot[]): Entry {
    const entry = this.cache.use(signature, snapshots);
    if (entry.program?.isStale) {
      entry.program.dispose();
      entry.program = undefined;
      entry.runs = 1;
    }
    return entry;
  }

  /** If a kernel throws, the function itself runs, because it may catch the Error. */
  private replay(program: Program, { values, tensors }: Arguments): unknown {
    try {
      return program.replay(tensors);
    } catch {
      const optimizers = [...program.recording.steps.keys()];
      return withRollback(
        program.assignedVariables(tensors),
        optimizers,
        () => this.fn.run(values).result,
      );
    }
  }

  private runFirst(entry: Entry, args: Arguments): Outcome {
    const optimizers: OptimizerUses = new Map();
    const outcome = watchingOptimizers([], optimizers, () => this.fn.run(args.values));
    entry.optimizers = [...optimizers.keys()];
    if (args.opaque)
      entry.whyUncompiled = `a change inside an argument of type ${args.opaque} would not be seen`;
    else if (!areUnchanged(args)) entry.whyUncompiled = 'it changes its arguments';
    return outcome;
  }

  private record(backend: BackendWasm, entry: Entry, args: Arguments): Outcome {
    const { history } = this;
    const { optimizers } = entry;
    const isLastAttempt = entry.runs + 1 >= MAX_RUNS;
    const attempt = record(backend, this.fn, args, { history, optimizers, isLastAttempt });
    dispose(entry.heldCopies);
    entry.heldCopies = attempt.heldCopies;
    entry.optimizers = attempt.optimizers;
    entry.whyUncompiled = attempt.whyUncompiled;
    if (attempt.recording)
      entry.program = new Program(backend.store, backend.caller, attempt.recording);
    return attempt;
  }

  private report(reason: string, outcome: Outcome): void {
    if (this.isStrict) {
      dispose(outcome.tensors);
      throw this.refusal(reason);
    }
    if (!this.hasWarned) console.warn(`compile: the function runs uncompiled, because ${reason}.`);
    this.hasWarned = true;
  }

  private refusal(reason: string): Error {
    return new Error(`${this.caller}: the function cannot be replayed, because ${reason}.`);
  }
}

/** Records a function of tensors at once, strictly. */
export class StrictRecording {
  private readonly compiled: CompiledFunction;
  private readonly entry: Entry;

  /** The arguments must live as long as it does. */
  constructor(
    private readonly caller: string,
    fn: (...args: Tensor[]) => unknown,
    private readonly args: Tensor[],
  ) {
    this.compiled = new CompiledFunction(fn, true, caller, true);
    this.entry = this.compiled.cache.use('');
  }

  /** The recording lasts until `confirm` or `dispose`. */
  record(): Recording {
    const { caller, compiled, entry } = this;
    requireRecordable(caller);
    while (!entry.program)
      dispose(compiled.runItself(activeBackend(caller), entry, argumentsOf(this.args)).tensors);
    return entry.program.recording;
  }

  /**
   * Throws if the function keeps a result or an argument for its next run, which only a second run
   * shows. It may be called later, so that two runs do not block a page together.
   */
  confirm(): void {
    const { entry } = this;
    if (entry.runs > 1 || entry.program?.isStale) return;
    entry.program?.dispose();
    entry.program = undefined;
    this.record();
  }

  dispose(): void {
    this.compiled.cache.clear();
  }
}

/** By its source. An arrow function starts with its parameters, and has the `this` of its maker. */
function usesThis(fn: (...args: never[]) => unknown): boolean {
  const source = Function.prototype.toString.call(fn);
  return /\b(this|super)\b/.test(source) && !/^(\(|[^\s(]+\s*=>)/.test(source);
}

/**
 * Gives a function that does what `fn` does, faster. For each signature of its arguments, it records
 * the kernels that `fn` runs, optimises them as a whole, and from then on replays them in one call.
 * What `fn` closes over is constant, except for variables and optimisers.
 */
export const compile = /* @__PURE__ */ checked(
  'compile(fn, {strict})',
  <Args extends unknown[], Result, This = unknown>(
    fn: (this: This, ...args: Args) => Result,
    { strict = false }: CompileOptions = {},
  ): Compiled<Args, Result, This> => {
    if (typeof fn !== 'function') throw new Error(`compile: needs a function, not ${typeof fn}.`);
    // The object of a method is one more argument, so that a change in it is seen.
    const isMethod = usesThis(fn);
    const withObject = (object: This, ...args: Args) => fn.apply(object, args);
    const compiled = new CompiledFunction(isMethod ? withObject : fn, strict);
    function call(this: This, ...args: Args): Result {
      return compiled.call(isMethod ? [this, ...args] : args) as Result;
    }
    function profile(this: unknown, ...args: Args): StepTime[] {
      if (isMethod && this === call)
        throw new Error(
          'profile: the function uses `this`, so call it as f.profile.call(object, ...).',
        );
      return compiled.profile(isMethod ? [this, ...args] : args);
    }
    return Object.assign(call, {
      profile,
      explain: () => compiled.explain(),
      dispose: () => compiled.cache.clear(),
    });
  },
);
