import { dispose, env, type Tensor, Variable } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { BackendWasm } from '../backend.js';
import { activeBackend } from '../current_backend.js';
import { currentBackend, isUnderTape, tapeNodeCount } from '../tfjs/engine.js';
import { type Entry, SignatureCache } from './cache.js';
import { isInCompiledFunction, type Outcome, runEagerly } from './eager.js';
import { Program } from './program.js';
import { type History, type Recording, record } from './record.js';
import { signatureOf } from './structure.js';

export interface CompileOptions {
  /** Throw, instead of warning, if the function cannot be replayed. */
  strict?: boolean;
}

export interface Compiled<Args extends unknown[], Result> {
  (...args: Args): Result;
  /** For each signature so far, the steps of its program, or why it has none. */
  explain(): string;
  /** Frees the programs. */
  dispose(): void;
}

/** The first run makes what is made once, such as an optimiser's variables. The others are recorded. */
const MAX_RUNS = 3;

/** Gradients and debug mode need to see each kernel, and an outer function records them itself. */
const mustRunEagerly = () => isUnderTape() || isInCompiledFunction() || env().getBool('DEBUG');

/** For a signature: which tensors are variables or repeats. Empty if none is. */
function identitiesOf(tensors: Tensor[]): string {
  const identities = tensors.map((x, position) => {
    if (x instanceof Variable) return ` #${position} is variable ${x.id}`;
    return tensors.indexOf(x) < position ? ` #${position} is #${tensors.indexOf(x)}` : '';
  });
  return identities.join('');
}

class CompiledFunction {
  readonly cache = new SignatureCache();
  private readonly history: History = {
    passed: new WeakSet(),
    produced: new WeakSet(),
    takesGradients: false,
  };
  private backend: BackendWasm | undefined;
  private hasWarned = false;

  constructor(
    private readonly fn: (...args: unknown[]) => unknown,
    private readonly isStrict: boolean,
    private readonly caller = 'compile',
  ) {}

  call(args: unknown[]): unknown {
    const backend = currentBackend();
    if (!(backend instanceof BackendWasm) || mustRunEagerly())
      return runEagerly(() => this.fn(...args)).result;
    if (backend !== this.backend) this.cache.clear();
    this.backend = backend;

    const tensors: Tensor[] = [];
    const signature = signatureOf(args, tensors);
    let entry = this.entryFor(
      signature + (this.history.takesGradients ? identitiesOf(tensors) : ''),
    );
    if (entry.program && !entry.program.suits(tensors))
      entry = this.entryFor(`${signature}, where${identitiesOf(tensors) || ' none is a variable'}`);
    if (entry.program) return entry.program.replay(tensors);

    return this.runItself(backend, entry, args, tensors).result;
  }

  /** Runs the function, and records it if the entry is due for that. */
  runItself(backend: BackendWasm, entry: Entry, args: unknown[], tensors: Tensor[]): Outcome {
    if (entry.obstacle && this.isStrict) throw this.refusal(entry.obstacle);
    const tapeNodes = tapeNodeCount();
    const outcome =
      entry.runs === 0 || entry.obstacle
        ? runEagerly(() => this.fn(...args))
        : this.record(backend, entry, args, tensors);
    entry.runs++;
    const { history } = this;
    history.takesGradients ||= tapeNodeCount() > tapeNodes;
    for (const x of tensors) history.passed.add(x).add(x.dataId);
    for (const x of outcome.tensors) {
      history.produced.add(x);
      if (backend.store.get(x.dataId)?.refCount === 1) history.produced.add(x.dataId);
    }
    return outcome;
  }

  explain(): string {
    const sections = [...this.cache.entries].map(([signature, { program, obstacle }]) => {
      const steps = program?.describe() ?? `not compiled: ${obstacle ?? 'it needs more calls'}`;
      return `${signature}\n${steps.trimEnd().replace(/^/gm, '  ')}`;
    });
    return sections.join('\n');
  }

  private entryFor(signature: string): Entry {
    const entry = this.cache.use(signature);
    if (entry.program?.isStale) {
      entry.program.dispose();
      entry.program = undefined;
      entry.runs = 1;
    }
    return entry;
  }

  private record(backend: BackendWasm, entry: Entry, args: unknown[], tensors: Tensor[]): Outcome {
    const { history } = this;
    const isLastAttempt = entry.runs + 1 >= MAX_RUNS;
    const attempt = record(backend, this.fn, { args, tensors }, { history, isLastAttempt });
    dispose(entry.heldCopies);
    entry.heldCopies = attempt.heldCopies;
    entry.obstacle = attempt.obstacle;
    if (attempt.recording)
      entry.program = new Program(backend.store, backend.caller, attempt.recording);
    if (attempt.obstacle) this.report(attempt.obstacle, attempt);
    return attempt;
  }

  private report(obstacle: string, outcome: Outcome): void {
    if (this.isStrict) {
      dispose(outcome.tensors);
      throw this.refusal(obstacle);
    }
    if (!this.hasWarned)
      console.warn(`compile: the function runs uncompiled, because ${obstacle}.`);
    this.hasWarned = true;
  }

  private refusal(obstacle: string): Error {
    return new Error(`${this.caller}: the function cannot be replayed, because ${obstacle}.`);
  }
}

/** Records `fn` at once, strictly. The recording lasts until `use` returns. */
export function withRecording<Result>(
  caller: string,
  fn: (...args: Tensor[]) => unknown,
  args: Tensor[],
  use: (recording: Recording) => Result,
): Result {
  if (isUnderTape() || isInCompiledFunction())
    throw new Error(`${caller}: cannot be called under a gradient tape or in a compiled function.`);
  const compiled = new CompiledFunction(fn as (...args: unknown[]) => unknown, true, caller);
  const entry = compiled.cache.use('');
  try {
    while (!entry.program)
      dispose(compiled.runItself(activeBackend(caller), entry, args, args).tensors);
    return use(entry.program.recording);
  } finally {
    compiled.cache.clear();
  }
}

/**
 * Gives a function that does what `fn` does, faster. For each signature of its arguments, it records
 * the kernels that `fn` runs, optimises them as a whole, and from then on replays them in one call.
 * What `fn` closes over is constant, except for variables.
 */
export const compile = /* @__PURE__ */ checked(
  'compile(fn, {strict})',
  <Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    options: CompileOptions = {},
  ): Compiled<Args, Result> => {
    if (typeof fn !== 'function') throw new Error(`compile: needs a function, not ${typeof fn}.`);
    const { strict = false } = options;
    const compiled = new CompiledFunction(fn as (...args: unknown[]) => unknown, strict);
    return Object.assign((...args: Args) => compiled.call(args) as Result, {
      explain: () => compiled.explain(),
      dispose: () => compiled.cache.clear(),
    });
  },
);
