// A stream's function: checks what it returns, and puts that in the order that the module expects.
import { Tensor, type Variable } from '@tensorflow/tfjs-core';
import { describe } from '../arguments.js';
import { forbidAssignments } from '../tfjs/variables.js';
import { MAX_CHANNELS } from './options.js';
import type { Reported } from './runner.js';

export interface StreamOutcome<Name extends string = string> {
  /** As the frame, but with any number of channels. Without it, the stream only listens. */
  output?: Tensor;
  /** Without it, the state stays. */
  state?: readonly Tensor[];
  /** For `onReport`. */
  report?: Record<Name, Tensor>;
}

/** TypeScript lets a method narrow its parameters, to `Tensor2D` or `Scalar` for example. */
interface WithProcess<Name extends string> {
  process(x: Tensor, ...state: Tensor[]): Tensor | readonly Tensor[] | StreamOutcome<Name>;
}

/** Takes `[channels, bins]` or `[channels, samples]`. An array that it returns is `[output, ...state]`. */
export type StreamProcess<Name extends string = string> = WithProcess<Name>['process'];

const PARTS = ['output', 'state', 'report'];

const typeOf = (x: unknown) => (x instanceof Tensor ? `${x.dtype} [${x.shape}]` : describe(x));

const isRecord = (x: unknown): x is Record<string, unknown> =>
  Object.prototype.toString.call(x) === '[object Object]' && !(x instanceof Tensor);

export class StreamFunction {
  /** What the last call gave. */
  results = { outputChannels: 0, report: [] as Reported[] };

  constructor(
    private readonly caller: string,
    private readonly process: StreamProcess,
    private readonly needsReport: boolean,
  ) {
    if (typeof process !== 'function') this.refuse(`needs a function, not ${typeof process}`);
  }

  /** Gives the output if there is one, the whole state, and the report if it is needed. */
  readonly call = (x: Tensor, ...state: Tensor[]): Tensor[] => {
    const outcome = this.partsOf(this.callWithoutAssignments(x, state));
    const outputs = outcome.output === undefined ? [] : [this.checkedOutput(outcome.output, x)];
    const next = this.checkedState(outcome.state ?? state, state);
    const report = this.checkedReport(outcome.report ?? {});
    this.results = {
      outputChannels: outputs[0]?.shape[0] ?? 0,
      report: report.map(([name, { dtype, size }]) => ({ name, dtype, size })),
    };
    return [...outputs, ...next, ...report.map(([, values]) => values)];
  };

  private refuse(cause: string): never {
    throw new Error(`${this.caller}: ${cause}.`);
  }

  private callWithoutAssignments(x: Tensor, state: Tensor[]): unknown {
    const allowAssignments = forbidAssignments(({ name }: Variable) =>
      this.refuse(`the function assigns the variable ${name}. Keep that in the state`),
    );
    try {
      return this.process.call(undefined, x, ...state);
    } finally {
      allowAssignments();
    }
  }

  private partsOf(result: unknown): Record<string, unknown> {
    if (result instanceof Tensor) return { output: result };
    if (Array.isArray(result)) return { output: result[0] ?? null, state: result.slice(1) };
    if (isRecord(result) && Object.keys(result).every((part) => PARTS.includes(part)))
      return result;
    return this.refuse(
      `the function must return a tensor, [output, ...state] or {${PARTS.join(', ')}}, not ${describe(result)}`,
    );
  }

  private checkedOutput(output: unknown, { dtype, shape: [, width] }: Tensor): Tensor {
    const channels = output instanceof Tensor ? output.shape[0] : 0;
    if (typeOf(output) !== `${dtype} [${channels},${width}]`)
      this.refuse(`the output must be ${dtype} [channels,${width}], not ${typeOf(output)}`);
    if (channels < 1 || channels > MAX_CHANNELS)
      this.refuse(`the output must have from 1 to ${MAX_CHANNELS} channels, not ${channels}`);
    return output as Tensor;
  }

  private checkedState(next: unknown, state: Tensor[]): Tensor[] {
    if (!Array.isArray(next))
      this.refuse(`the function must return its state as an array, not as ${describe(next)}`);
    if (next.length !== state.length)
      this.refuse(
        `the function returns ${next.length} state tensors, but the option state has ${state.length}`,
      );
    for (const [index, first] of state.entries()) {
      if (typeOf(next[index]) === typeOf(first)) continue;
      this.refuse(
        `state ${index} starts as ${typeOf(first)}, but the function returns ${typeOf(next[index])} ` +
          'for it. Give both the same dtype and shape',
      );
    }
    return next;
  }

  private checkedReport(report: unknown): [string, Tensor][] {
    if (!isRecord(report))
      this.refuse(`the report must be an object of tensors, as {level}, not ${describe(report)}`);
    const entries = Object.entries(report);
    for (const [name, x] of entries) {
      if (!(x instanceof Tensor) || x.dtype === 'string')
        this.refuse(`${name} of the report must be a tensor of numbers, not ${typeOf(x)}`);
    }
    if (this.needsReport && entries.length === 0)
      this.refuse('onReport needs a function that returns a report, as {report: {level}}');
    return this.needsReport ? (entries as [string, Tensor][]) : [];
  }
}
