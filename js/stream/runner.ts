// Drives a stream of src/program/stream.h. It needs no tfjs, so it also runs on the audio thread.
import type { DType } from '../dtypes.js';
import { checked, Message } from '../runtime/message.js';
import { type Build, instantiate, type WasmModule } from '../runtime/module.js';
import { DTYPES, Tag } from '../runtime/protocol.js';
import { NEXT_INPUT, packSources } from '../runtime/recording.js';
import { upload } from '../transfer.js';

/** A tensor's values. Complex ones are interleaved. */
export interface Data {
  dtype: DType;
  size: number;
  bytes: Uint8Array;
}

/** All that a stream is made of, as data that can be posted to another thread. */
export interface StreamPlan {
  /** The recording's sources. Input 0 is the frame, and the state follows. */
  sources: (Data | { dtype: DType; size: number; input: number })[];
  body: Float64Array;
  state: Data[];
  channels: number;
  frameStep: number;
  window?: Data;
  fftLength: number;
  usesWinograd: boolean;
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
    const { sources, state, window } = plan;
    const inputs = sources.flatMap((source) => ('input' in source ? [source.input] : []));
    // In the order of Session::kStreamParameters.
    const parameters = [
      [Tag.list, inputs.length, ...inputs],
      [Tag.tensors, state.length, ...state.flatMap(tensorOf)],
      ...[plan.channels, plan.frameStep, blockLength, blockUnit].map((n) => [Tag.number, n]),
      window ? [Tag.tensor, ...tensorOf(window)] : [Tag.absent],
      [Tag.number, plan.fftLength],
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
  private readonly wasm: WasmModule;
  private readonly number: number;
  private readonly channels: number;
  private readonly pieceLength: number;
  private view: Float32Array;

  /** The length of every block must be a multiple of `blockUnit`. */
  constructor(message: Message, plan: StreamPlan, blockUnit: number) {
    const { wasm } = message;
    this.wasm = wasm;
    this.channels = plan.channels;
    this.pieceLength = Math.ceil(PIECE_LENGTH / blockUnit) * blockUnit;
    this.number = open(message, plan, this.pieceLength, blockUnit);
    this.latency = wasm.streamLatency(this.number);
    this.view = wasm.streamBlock(this.number);
  }

  /**
   * A missing input is silence. If it throws, the rest of the outputs is silence too.
   * It copies by loops, because `subarray` would leave garbage.
   */
  process(inputs: readonly Float32Array[], outputs: readonly Float32Array[]): void {
    const { channels, pieceLength } = this;
    const { length } = outputs[0];
    for (let done = 0; done < length; done += pieceLength) {
      const count = Math.min(length - done, pieceLength);
      for (let c = 0; c < channels; c++) {
        if (c < inputs.length) copy(inputs[c], done, this.block(), c * pieceLength, count);
        else this.block().fill(0, c * pieceLength, c * pieceLength + count);
      }
      if (this.wasm._runStream(this.number, count) < 0) {
        for (const output of outputs) output.fill(0, done);
        throw new Error(this.wasm.error());
      }
      for (let c = 0; c < channels; c++)
        copy(this.block(), c * pieceLength, outputs[c], done, count);
    }
  }

  setState(index: number, { bytes, dtype }: Data): void {
    const handle = upload(this.wasm, bytes, dtype);
    const status = this.wasm.setStreamState(this.number, index, handle);
    this.wasm._releaseTensor(handle);
    checked(this.wasm, status);
  }

  reset(): void {
    checked(this.wasm, this.wasm.resetStream(this.number));
  }

  /**
   * Runs on quiet noise for a while, so that the engine optimises the code before it matters, and
   * then resets.
   */
  warmUp(milliseconds: number, blockLength: number): void {
    const rows = () => Array.from({ length: this.channels }, () => new Float32Array(blockLength));
    const inputs = rows().map((row) => row.map((_, i) => 0.01 * Math.sin(i * i)));
    const outputs = rows();
    try {
      for (const end = Date.now() + milliseconds; Date.now() < end; ) this.process(inputs, outputs);
    } catch {
      // The real signal may never lead to this failure, and if it does, it is reported then.
    }
    this.reset();
  }

  dispose(): void {
    this.wasm.releaseStream(this.number);
  }

  /** Growth of the heap detaches the view, which then has length 0. */
  private block(): Float32Array {
    if (this.view.length === 0) this.view = this.wasm.streamBlock(this.number);
    return this.view;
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
  return new StreamRunner(new Message(wasm), plan, blockUnit);
}
