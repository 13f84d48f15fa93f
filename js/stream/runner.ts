// Drives a stream of src/program/stream/stream.h. It needs no tfjs, so it also runs on the audio thread.
import type { DType, Values } from '../dtypes.js';
import { Extension } from '../runtime/extension.js';
import { checked, Message } from '../runtime/message.js';
import { type Build, instantiate, type WasmModule } from '../runtime/module.js';
import { DTYPES, Tag } from '../runtime/protocol.js';
import { NEXT_INPUT, packSources } from '../runtime/recording.js';
import { download, upload } from '../transfer.js';

/** A tensor's values. Complex ones are interleaved. */
export interface Data {
  dtype: DType;
  size: number;
  bytes: Uint8Array;
}

/** A tensor of a stream's report. */
export interface Reported {
  name: string;
  dtype: DType;
  size: number;
}

/** Hears of each frame that has a report. `bytes` has a view of the heap for each of its tensors. */
export type ReportListener = (bytes: readonly Uint8Array[], frame: number) => void;

/** All that a stream is made of, as data that can be posted to another thread. */
export interface StreamPlan {
  /** The recording's sources. Input 0 is the frame, and the state follows. */
  sources: (Data | { dtype: DType; size: number; input: number })[];
  body: Float64Array;
  state: Data[];
  report: Reported[];
  /** It is as long as a frame. */
  window: Data;
  channels: number;
  outputChannels: number;
  frameStep: number;
  /** 0 if the function works on samples. */
  fftLength: number;
  sampleRate: number;
  hostRate: number;
  usesWinograd: boolean;
  /** The module for linear algebra, if the recording calls it. */
  extension?: WebAssembly.Module;
}

/** Longer blocks pass through the heap in pieces. */
const PIECE_LENGTH = 1024;

function open(message: Message, plan: StreamPlan, blockLength: number, blockUnit: number): number {
  const { wasm } = message;
  const send = (head: number[], body?: Float64Array) => message.write('createStream', head, body);
  const handles: number[] = [];
  const handleOf = ({ bytes, dtype }: Data) =>
    handles[handles.push(upload(wasm, bytes, dtype)) - 1];
  const tensorOf = (data: Data) => [handleOf(data), DTYPES.indexOf(data.dtype), 1, data.size];
  try {
    const { sources, state, window, channels, outputChannels, frameStep, fftLength } = plan;
    const framing = [
      channels,
      outputChannels,
      frameStep,
      fftLength,
      plan.sampleRate,
      plan.hostRate,
    ];
    const inputs = sources.flatMap((source) => ('input' in source ? [source.input] : []));
    // In the order of Session::kStreamParameters.
    const parameters = [
      [Tag.list, inputs.length, ...inputs],
      [Tag.tensors, state.length, ...state.flatMap(tensorOf)],
      [Tag.tensor, ...tensorOf(window)],
      ...[...framing, blockLength, blockUnit].map((n) => [Tag.number, n]),
    ].flat();
    const head = packSources(sources, (source) =>
      'input' in source ? NEXT_INPUT : handleOf(source),
    );
    // This makes room, so that nothing can fail between making the program and handing it over.
    send(parameters);
    const program = checked(wasm, wasm.compile(send(head, plan.body)));
    return checked(wasm, wasm.openStream(program, send(parameters)));
  } finally {
    for (const handle of handles) wasm._releaseTensor(handle);
  }
}

export class StreamRunner {
  readonly latency: number;
  onReport: ReportListener | undefined;
  private readonly wasm: WasmModule;
  private readonly number: number;
  private readonly channels: number;
  private readonly stateDTypes: DType[];
  private readonly pieceLength: number;
  private block: Float32Array = new Float32Array(0);
  private readonly report: Uint8Array[];
  private frame = 0;
  private isDisposed = false;

  /** The length of every block must be a multiple of `blockUnit`. */
  constructor(message: Message, plan: StreamPlan, blockUnit: number) {
    const { wasm } = message;
    this.wasm = wasm;
    this.channels = plan.channels;
    this.stateDTypes = plan.state.map(({ dtype }) => dtype);
    this.report = plan.report.map(() => new Uint8Array(0));
    this.pieceLength = Math.ceil(PIECE_LENGTH / blockUnit) * blockUnit;
    this.number = open(message, plan, this.pieceLength, blockUnit);
    this.latency = wasm.streamLatency(this.number);
  }

  /**
   * A missing input is silence. If it throws, or `onReport` disposes it, the rest of the outputs is
   * silence too. It copies by loops, because `subarray` would leave garbage.
   */
  process(inputs: readonly Float32Array[], outputs: readonly Float32Array[], length: number): void {
    const { channels, pieceLength } = this;
    let done = 0;
    try {
      for (; done < length; done += pieceLength) {
        const count = Math.min(length - done, pieceLength);
        this.renewViews();
        for (let c = 0; c < channels; c++) {
          if (c < inputs.length) copy(inputs[c], done, this.block, c * pieceLength, count);
          else this.block.fill(0, c * pieceLength, c * pieceLength + count);
        }
        this.runPiece(count);
        if (this.isDisposed) return;
        for (let c = 0; c < outputs.length; c++)
          copy(this.block, c * pieceLength, outputs[c], done, count);
      }
    } finally {
      if (done < length) for (const output of outputs) output.fill(0, done);
    }
  }

  private runPiece(count: number): void {
    while (!this.isDisposed) {
      const status = this.wasm._runStream(this.number, count);
      if (status < 0) this.frame = 0;
      checked(this.wasm, status);
      this.renewViews();
      if (status === 0) return;
      this.onReport?.(this.report, this.frame++);
    }
  }

  getState(index: number): Values {
    const handle = checked(this.wasm, this.wasm.streamState(this.number, index));
    try {
      return download(this.wasm, handle, this.stateDTypes[index]);
    } finally {
      this.wasm._releaseTensor(handle);
    }
  }

  setState(index: number, { bytes, dtype }: Data): void {
    const handle = upload(this.wasm, bytes, dtype);
    const status = this.wasm.setStreamState(this.number, index, handle);
    this.wasm._releaseTensor(handle);
    checked(this.wasm, status);
  }

  reset(): void {
    this.frame = 0;
    checked(this.wasm, this.wasm.resetStream(this.number));
  }

  /** Runs on quiet noise for a while, so that the engine optimises the code before it matters. */
  warmUp(milliseconds: number, blockLength: number): void {
    const noise = Float32Array.from({ length: blockLength }, (_, i) => 0.01 * Math.sin(i * i));
    const inputs = Array.from({ length: this.channels }, () => noise);
    try {
      for (const end = Date.now() + milliseconds; Date.now() < end; )
        this.process(inputs, [], blockLength);
    } catch {
      // The real signal may never lead to this failure, and if it does, it is reported then.
    }
  }

  dispose(): void {
    this.isDisposed = true;
    this.wasm.releaseStream(this.number);
  }

  /** Growth of the heap detaches all views, which then have length 0. */
  private renewViews(): void {
    if (this.block.length > 0) return;
    this.block = this.wasm.streamBlock(this.number);
    for (let k = 0; k < this.report.length; k++)
      this.report[k] = this.wasm.streamReport(this.number, k);
  }
}

function copy(
  from: Float32Array,
  first: number,
  to: Float32Array,
  at: number,
  count: number,
): void {
  for (let i = 0; i < count; i++) to[at + i] = from[first + i];
}

/** A runner in an instance of its own, which lives as long as the runner does. */
export async function runnerInNewInstance(
  build: Build,
  plan: StreamPlan,
  blockUnit: number,
): Promise<StreamRunner> {
  const wasm = await instantiate(build);
  wasm.useWinograd(plan.usesWinograd);
  if (plan.extension) wasm.extension = new Extension(plan.extension);
  return new StreamRunner(new Message(wasm), plan, blockUnit);
}
