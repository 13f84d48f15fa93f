// Checks a stream's options and records its function, for a runner in any instance of the module.
import { env, Tensor, tidy, type Variable } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireWhole } from '../api/options.js';
import { withRecording } from '../compile/compile.js';
import type { Recording } from '../compile/record.js';
import type { Source } from '../compile/recorder.js';
import { activeBackend } from '../current_backend.js';
import { defaultFftLength } from '../signal/fft_length.js';
import { type Window, windowValues } from '../signal/windows.js';
import type { DataStore } from '../store.js';
import { run } from '../tfjs/engine.js';
import { forbidAssignments } from '../tfjs/variables.js';
import { bytesOf, download } from '../transfer.js';
import type { Data, StreamPlan } from './runner.js';

export interface StreamOptions {
  /** The samples from one frame to the next. */
  frameStep: number;
  /** With it, `process` works on spectra; without it, on steps of samples. */
  frameLength?: number;
  /** By default the next power of two. */
  fftLength?: number;
  window?: Window;
  channels?: number;
  /** The first values of what `process` carries from frame to frame. */
  state?: readonly Operand[];
}

/** Takes `[channels, bins]` or `[channels, frameStep]`. If it returns only that, the state stays. */
export type StreamProcess = (x: Tensor, ...state: Tensor[]) => Tensor | readonly Tensor[];

export const STREAM_OPTIONS = 'frameStep, frameLength, fftLength, window, channels, state';

/** Web Audio is only sure to allow up to 32 channels. */
const MAX_CHANNELS = 1024;
const MAX_LENGTH = 2 ** 20;

function requireUpTo(caller: string, name: string, value: unknown, most: number): number {
  requireWhole(caller, name, value);
  if (value > most) throw new Error(`${caller}: ${name} must be at most ${most}, not ${value}.`);
  return value;
}

function framingOf(caller: string, options: Partial<StreamOptions>) {
  const channels = requireUpTo(caller, 'channels', options.channels ?? 1, MAX_CHANNELS);
  const frameStep = requireUpTo(caller, 'frameStep', options.frameStep, MAX_LENGTH);
  if (options.frameLength === undefined) {
    if (options.fftLength !== undefined || options.window !== undefined)
      throw new Error(`${caller}: fftLength and window need a frameLength.`);
    return { channels, frameStep, frameLength: 0, fftLength: 0 };
  }
  const frameLength = requireUpTo(caller, 'frameLength', options.frameLength, MAX_LENGTH);
  requireUpTo(caller, 'frameStep', frameStep, frameLength);
  const wanted = options.fftLength ?? defaultFftLength(caller, frameLength);
  const fftLength = requireUpTo(caller, 'fftLength', wanted, MAX_LENGTH);
  return { channels, frameStep, frameLength, fftLength };
}

function windowOf(caller: string, window: Window, length: number): Tensor {
  if (typeof window === 'string') return windowValues(caller, window, length, 'float32');
  return withTensors(caller, [window], ([given]) =>
    run('Cast', { x: windowValues(caller, given, length, 'float32') }, { dtype: 'float32' }),
  );
}

/** Gives a plain tensor with the same values, so that later assignments to a variable do not reach it. */
function stateOf(caller: string, values: Operand): Tensor {
  return withTensors(caller, [values], ([x]) => {
    if (x.dtype === 'string') throw new Error(`${caller}: the state cannot hold strings.`);
    if (run('Any', { x: run('IsNan', { x }) }).dataSync()[0])
      throw new Error(`${caller}: the state cannot hold NaN.`);
    return run('Identity', { x });
  });
}

const typeOf = (x: unknown) =>
  x instanceof Tensor ? `${x.dtype} [${x.shape}]` : x instanceof Promise ? 'a promise' : typeof x;

/** A function that always gives the frame and the whole state, or throws. */
function checked(caller: string, process: StreamProcess) {
  const refuse = ({ name }: Variable) => {
    throw new Error(
      `${caller}: the function assigns the variable ${name}. Keep that in the state.`,
    );
  };
  return (x: Tensor, ...state: Tensor[]): unknown[] => {
    const allowAssignments = forbidAssignments(refuse);
    let result: unknown;
    try {
      result = process(x, ...state);
    } finally {
      allowAssignments();
    }
    const results = Array.isArray(result) ? result : [result, ...state];
    const [given, wanted] = [results, [x, ...state]].map((list) => list.map(typeOf).join(', '));
    if (given === wanted) return results;
    throw new Error(`${caller}: the function must return what it takes, ${wanted}, not ${given}.`);
  };
}

function dataOf(store: DataStore, caller: string, x: Tensor): Data {
  const dtype = store.dtypeOf(x, caller);
  const bytes = bytesOf(download(store.wasm, store.handleAt(x, caller), dtype));
  return { dtype, size: x.size, bytes };
}

/** Variables become constants, with the values that they have now. */
function portableSource(store: DataStore, caller: string, source: Source) {
  const { dtype, size } = source;
  if ('handle' in source)
    return { dtype, size, bytes: bytesOf(download(store.wasm, source.handle, dtype)) };
  const { input } = source;
  return typeof input === 'number' ? { dtype, size, input } : dataOf(store, caller, input);
}

export function planStream(
  caller: string,
  process: StreamProcess,
  options: StreamOptions,
): StreamPlan {
  if (typeof process !== 'function')
    throw new Error(`${caller}: needs a function, not ${typeof process}.`);
  const { channels, frameStep, frameLength, fftLength } = framingOf(caller, options);
  const { state = [], window = 'hann' } = options;
  if (!Array.isArray(state)) throw new Error(`${caller}: state must be an array of tensors.`);
  const { store } = activeBackend(caller);

  let plan: StreamPlan | undefined;
  tidy(() => {
    const first = state.map((values) => stateOf(caller, values));
    const fixed = {
      channels,
      frameStep,
      fftLength,
      window: frameLength
        ? dataOf(store, caller, windowOf(caller, window, frameLength))
        : undefined,
      state: first.map((x) => dataOf(store, caller, x)),
      usesWinograd: env().getBool('WASM_USE_WINOGRAD'),
    };
    const x = frameLength
      ? zeros([channels, (fftLength >> 1) + 1], 'complex64')
      : zeros([channels, frameStep]);
    const portable = ({ sources, body }: Recording) => ({
      sources: sources.map((source) => portableSource(store, caller, source)),
      body,
    });
    plan = {
      ...fixed,
      ...withRecording(caller, checked(caller, process), [x, ...first], portable),
    };
  });
  return plan as StreamPlan;
}
