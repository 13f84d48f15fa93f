import type { PlainValues } from '../api/values.js';
import { checked } from '../arguments.js';
import type { BackendWasm } from '../backend.js';
import { activeBackend } from '../current_backend.js';
import type { Values } from '../dtypes.js';
import type { StreamProcess } from './function.js';
import { NODE_OPTIONS, type StreamOptions } from './options.js';
import { planStream } from './plan.js';
import { ReportArrays } from './report_arrays.js';
import { type Data, type StreamPlan, StreamRunner } from './runner.js';
import { newState, requireState } from './state.js';

export interface Stream {
  /** How many samples late the output is. */
  readonly latency: number;
  /** 0 if the function gives no output. */
  readonly outputChannels: number;
  /** Takes an array for each channel, all of one length, and fills the outputs, which may be the same arrays. */
  process(inputs: readonly Float32Array[], outputs?: readonly Float32Array[]): void;
  /** A copy of one state tensor's values. */
  getState(index: number): Values;
  /** Gives one state tensor new values, for every frame that is not yet complete. */
  setState(index: number, values: PlainValues): void;
  /** Back to silence, frame 0 and the first state. */
  reset(): void;
  dispose(): void;
}

const NO_ROWS: readonly Float32Array[] = [];

/** It goes by the value's tag, because `instanceof` fails for an array from another frame or a test sandbox. */
const isSamples = (row: Float32Array | undefined) => row?.[Symbol.toStringTag] === 'Float32Array';

function checkRows(name: string, rows: readonly Float32Array[], channels: number, length: number) {
  if (!Array.isArray(rows) || rows.length !== channels)
    throw new Error(
      channels === 0
        ? 'stream: its function gives no output, so call process(inputs).'
        : `stream: the ${name} must be an array of ${channels} Float32Arrays.`,
    );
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
  readonly outputChannels: number;
  private runner: StreamRunner | undefined;
  private readonly channels: number;
  private readonly state: Data[];
  private isReporting = false;
  /** What `onReport` has thrown during this block. */
  private readonly thrown: unknown[] = [];

  constructor(
    private readonly backend: BackendWasm,
    plan: StreamPlan,
    onReport: StreamOptions['onReport'],
  ) {
    this.runner = new StreamRunner(backend.caller.message, plan, 1);
    this.latency = this.runner.latency;
    this.outputChannels = plan.outputChannels;
    this.channels = plan.channels;
    this.state = plan.state;
    if (!onReport) return;
    const arrays = new ReportArrays(plan.report);
    this.runner.onReport = (bytes, frame) => {
      this.isReporting = true;
      try {
        onReport(arrays.read(bytes), frame);
      } catch (error) {
        // The block goes on, so that neither its samples nor later reports are lost.
        this.thrown.push(error);
      }
      this.isReporting = false;
    };
  }

  process(inputs: readonly Float32Array[], outputs = NO_ROWS): void {
    if (this.isReporting) throw new Error('stream: onReport cannot call process.');
    const length = inputs?.[0]?.length;
    checkRows('inputs', inputs, this.channels, length);
    checkRows('outputs', outputs, this.outputChannels, length);
    try {
      this.running().process(inputs, outputs, length);
      if (this.thrown.length > 0) throw this.thrown[0];
    } finally {
      this.thrown.length = 0;
    }
  }

  getState(index: number): Values {
    requireState('getState', this.state, index);
    return this.running().getState(index);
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
  `createStream(process, {${NODE_OPTIONS}, hostRate})`,
  <Name extends string>(process: StreamProcess<Name>, options: StreamOptions<Name>): Stream => {
    const { plan, confirm } = planStream('createStream', process, options);
    confirm();
    return new OpenStream(activeBackend('createStream'), plan, options.onReport);
  },
);
