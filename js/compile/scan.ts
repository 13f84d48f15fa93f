import { dispose, reshape, Tensor, tidy } from '@tensorflow/tfjs-core';
import { checked, describe } from '../arguments.js';
import { BackendWasm } from '../backend.js';
import { currentBackend, needsEachKernel, run } from '../tfjs/engine.js';
import { allVariables } from '../tfjs/variables.js';
import { EagerFunction } from './eager.js';
import { StepRecorder } from './step_recorder.js';
import { fillTemplate, isPlainObject, mapTensors } from './structure.js';

export interface ScanOptions {
  /** Go from the last slice to the first. Each output stays at the position of its slice. */
  reverse?: boolean;
}

/** A tensor, or an array or plain object of those. The tuple makes TypeScript infer arrays as tuples. */
export type Tensors = object | [unknown] | null | undefined;

/** The same structure, with tensors of any rank. */
export type AnyRank<T> = T extends Tensor ? Tensor : { [Key in keyof T]: AnyRank<T[Key]> };

function tensorsIn(name: string, structure: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  const collect = (x: Tensor) => tensors[tensors.push(x) - 1];
  mapTensors(structure, collect, (other) => {
    if (other !== null && other !== undefined)
      throw new Error(`scan: ${name} must be made of tensors, not ${describe(other)}.`);
  });
  return tensors;
}

const typeOf = (x: unknown) => (x instanceof Tensor ? `${x.dtype}[${x.shape}]` : describe(x));

/** The tensors of `value` in the order of `first`, whose structure, dtypes and shapes it must have. */
function tensorsLike(first: unknown, value: unknown, path: string): Tensor[] {
  const areLists = Array.isArray(first) && Array.isArray(value);
  if (areLists || (isPlainObject(first) && isPlainObject(value))) {
    const keys = new Set([...Object.keys(first), ...Object.keys(value)]);
    return [...keys].flatMap((key) =>
      tensorsLike(
        Reflect.get(first, key),
        Reflect.get(value, key),
        areLists ? `${path}[${key}]` : `${path}.${key}`,
      ),
    );
  }
  if (typeOf(first ?? null) !== typeOf(value ?? null))
    throw new Error(`scan: the step changes ${path} from ${typeOf(first)} to ${typeOf(value)}.`);
  return value instanceof Tensor ? [value] : [];
}

function lengthOf(sequences: Tensor[]): number {
  if (sequences.length === 0 || sequences.some(({ rank }) => rank === 0))
    throw new Error('scan: xs needs at least one tensor, and each needs an axis to go along.');
  const lengths = new Set(sequences.map(({ shape }) => shape[0]));
  if (lengths.size > 1)
    throw new Error(`scan: the tensors of xs have lengths ${[...lengths].join(' and ')}.`);
  return sequences[0].shape[0];
}

/** An empty sequence gives zeros, so that one step can still show the types of the outputs. */
function sliceAt(x: Tensor, position: number): Tensor {
  const shape = x.shape.slice(1);
  if (x.shape[0] === 0) return run('Fill', {}, { shape, value: 0, dtype: x.dtype });
  const begin = [position, ...shape.map(() => 0)];
  return reshape(run('Slice', { x }, { begin, size: [1, ...shape] }), shape);
}

const reasonsWarnedOf = new Set<string | undefined>();

/** One call of `scan`, on the flat lists of its tensors. */
class Loop {
  private readonly carry: Tensor[];
  private readonly sequences: Tensor[];
  private readonly length: number;
  private readonly fn: EagerFunction;
  /** The first `y` that the step gave, for its structure. */
  private first: { y: unknown } | undefined;

  constructor(
    step: (...args: unknown[]) => unknown,
    private readonly given: { carry: unknown; xs: unknown },
    private readonly isReversed: boolean,
  ) {
    this.carry = tensorsIn('the carry', given.carry);
    this.sequences = tensorsIn('xs', given.xs);
    this.length = lengthOf(this.sequences);
    this.fn = new EagerFunction(step, 'scan');
  }

  /** Gives the carry and then the stacks, and the structure to put them in. */
  run(): { tensors: Tensor[]; template: unknown } {
    const backend = currentBackend();
    const hasStrings = [...this.carry, ...this.sequences].some(({ dtype }) => dtype === 'string');
    const mayRecord = !needsEachKernel() && !hasStrings;
    const tensors =
      (backend instanceof BackendWasm && mayRecord && this.runInModule(backend)) ||
      this.runPlainly();
    return { tensors, template: [this.given.carry, this.first?.y] };
  }

  /** Takes the carry and the slices, and gives the next carry and the tensors of `y`. */
  private step(args: Tensor[]): Tensor[] {
    const { carry, xs } = this.given;
    const { result } = this.fn.run(fillTemplate([carry, xs], args));
    if (!Array.isArray(result) || result.length !== 2)
      throw new Error(`scan: the step must return [carry, y], not ${describe(result)}.`);
    tensorsIn('y', result[1]);
    this.first ??= { y: result[1] };
    return [
      ...tensorsLike(carry, result[0], 'carry'),
      ...tensorsLike(this.first.y, result[1], 'y'),
    ];
  }

  /** Gives nothing if the step cannot be replayed. */
  private runInModule(backend: BackendWasm, isRetry = false): Tensor[] | undefined {
    const { carry, sequences, length, isReversed } = this;
    const slices = sequences.map((x) => sliceAt(x, isReversed ? length - 1 : 0));
    const variableCount = allVariables().length;
    const recorder = new StepRecorder(backend, [...carry, ...slices]);
    try {
      const body = recorder.record((args) => this.step(args));
      if (body) return recorder.runLoop(body, carry, sequences, isReversed);
    } finally {
      recorder.dispose();
    }
    // A layer draws its random weights when it is first applied, and only then.
    if (allVariables().length > variableCount && !isRetry) return this.runInModule(backend, true);
    const reason = recorder.whyUncompiled;
    if (!reasonsWarnedOf.has(reason))
      console.warn(`scan: the step runs once for each slice, because ${reason}.`);
    reasonsWarnedOf.add(reason);
    return undefined;
  }

  private runPlainly(): Tensor[] {
    const { sequences, length } = this;
    const count = this.carry.length;
    let carry = this.carry.map((x) => run('Identity', { x }));
    if (length === 0) {
      const ys = this.step([...carry, ...sequences.map((x) => sliceAt(x, 0))]).slice(count);
      const emptyStackOf = ({ shape, dtype }: Tensor) =>
        run('Fill', {}, { shape: [0, ...shape], value: 0, dtype });
      return [...carry, ...ys.map(emptyStackOf)];
    }
    const slices = sequences.map((value) => run<Tensor[]>('Unpack', { value }, { axis: 0 }));
    const ys: Tensor[][] = new Array(length);
    for (let done = 0; done < length; done++) {
      const at = this.isReversed ? length - 1 - done : done;
      const results = this.step([...carry, ...slices.map((all) => all[at])]);
      dispose(carry);
      carry = results.slice(0, count);
      ys[at] = results.slice(count);
    }
    const stackOf = (_: Tensor, k: number) =>
      run(
        'Pack',
        ys.map((y) => y[k]),
        { axis: 0 },
      );
    return [...carry, ...ys[0].map(stackOf)];
  }
}

/**
 * Runs `step` along the first axis of `xs`, and gives the last carry and the stacked outputs. The
 * step is recorded once, and the loop runs inside the module.
 */
export const scan = /* @__PURE__ */ checked(
  'scan(step, carry, xs, {reverse})',
  <Carry extends Tensors, Xs extends Tensors, Y extends Tensors>(
    step: (carry: AnyRank<Carry>, x: AnyRank<Xs>) => readonly [AnyRank<Carry>, Y],
    carry: Carry,
    xs: Xs,
    { reverse = false }: ScanOptions = {},
  ): [Carry, AnyRank<Y>] => {
    if (typeof step !== 'function')
      throw new Error(`scan: the step must be a function, not ${describe(step)}.`);
    const loop = new Loop(step as (...args: unknown[]) => unknown, { carry, xs }, reverse);
    let template: unknown;
    const tensors = tidy(() => {
      const outcome = loop.run();
      template = outcome.template;
      return outcome.tensors;
    });
    return fillTemplate(template, tensors) as [Carry, AnyRank<Y>];
  },
);
