import type { PlainValues } from '../api/values.js';
import { checked } from '../arguments.js';
import type { BackendWasm } from '../backend.js';
import { activeBackend } from '../current_backend.js';
import { planStream, STREAM_OPTIONS, type StreamOptions, type StreamProcess } from './plan.js';
import { type Data, type StreamPlan, StreamRunner } from './runner.js';
import { newState } from './state.js';

export interface Stream {
  /** How many samples late the output is. */
  readonly latency: number;
  /** Takes an array for each channel, all of one length, and fills the outputs, which may be the same arrays. */
  process(inputs: readonly Float32Array[], outputs: readonly Float32Array[]): void;
  /** Gives one state tensor new values, for every frame that is not yet complete. */
  setState(index: number, values: PlainValues): void;
  /** Back to silence and the first state. */
  reset(): void;
  dispose(): void;
}

/** It goes by the value's tag, because `instanceof` fails for an array from another frame or a test sandbox. */
const isSamples = (row: Float32Array | undefined) => row?.[Symbol.toStringTag] === 'Float32Array';

function checkRows(name: string, rows: readonly Float32Array[], channels: number, length: number) {
  if (!Array.isArray(rows) || rows.length !== channels)
    throw new Error(`stream: the ${name} must be an array of ${channels} Float32Arrays.`);
  for (let c = 0; c < channels; c++) {
    if (!isSamples(rows[c])) throw new Error(`stream: the ${name} must be Float32Arrays.`);
    if (rows[c].length !== length)
      throw new Error(
        `stream: all arrays must have one length, not ${length} and ${rows[c].length}.`,
      );
  }
}

class OpenStream implements Stream {
  readonly latency: number;
  private runner: StreamRunner | undefined;
  private readonly channels: number;
  private readonly state: Data[];

  constructor(
    private readonly backend: BackendWasm,
    plan: StreamPlan,
  ) {
    this.runner = new StreamRunner(backend.caller.message, plan, 1);
    this.latency = this.runner.latency;
    this.channels = plan.channels;
    this.state = plan.state;
  }

  process(inputs: readonly Float32Array[], outputs: readonly Float32Array[]): void {
    const length = inputs?.[0]?.length;
    checkRows('inputs', inputs, this.channels, length);
    checkRows('outputs', outputs, this.channels, length);
    this.running().process(inputs, outputs);
  }

  setState(index: number, values: PlainValues): void {
    this.running().setState(index, newState(this.state, index, values));
  }

  reset(): void {
    this.running().reset();
  }

  dispose(): void {
    this.runner?.dispose();
    this.runner = undefined;
  }

  private running(): StreamRunner {
    if (this.backend.isRemoved) this.runner = undefined;
    if (!this.runner) throw new Error('stream: it is disposed, or its backend has been removed.');
    return this.runner;
  }
}

/**
 * Runs `process` on each frame of a signal that arrives in blocks, and overlap-adds its results.
 * The function is compiled now, strictly, with the values that its variables have now.
 */
export const createStream = /* @__PURE__ */ checked(
  `createStream(process, {${STREAM_OPTIONS}})`,
  (process: StreamProcess, options: StreamOptions): Stream => {
    const plan = planStream('createStream', process, options);
    return new OpenStream(activeBackend('createStream'), plan);
  },
);
