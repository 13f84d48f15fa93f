// Records a stream's function, for a runner in any instance of the module.
import { dispose, env, keep, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { type Operand, withTensors } from '../api/operands.js';
import { StrictRecording } from '../compile/compile.js';
import type { Source } from '../compile/recorder.js';
import { activeBackend } from '../current_backend.js';
import { type Window, windowValues } from '../signal/windows.js';
import type { DataStore } from '../store.js';
import { run } from '../tfjs/engine.js';
import { bytesOf, download } from '../transfer.js';
import { StreamFunction, type StreamProcess } from './function.js';
import { framingOf, type StreamOptions } from './options.js';
import type { Data, StreamPlan } from './runner.js';

function windowOf(caller: string, window: Window, length: number): Tensor {
  if (typeof window === 'string') return windowValues(caller, window, length, 'float32');
  return withTensors(caller, [window], ([given]) =>
    run('Cast', { x: windowValues(caller, given, length, 'float32') }, { dtype: 'float32' }),
  );
}

/** Gives a plain tensor with the same values, so that later assignments to a variable do not reach it. */
function stateOf(caller: string, values: Operand, index: number): Tensor {
  return withTensors(caller, [values], ([x]) => {
    if (x.dtype === 'string') throw new Error(`${caller}: state ${index} cannot hold strings.`);
    if (run('Any', { x: run('IsNan', { x }) }).dataSync()[0])
      throw new Error(`${caller}: state ${index} cannot hold NaN.`);
    return run('Identity', { x });
  });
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

export interface Draft {
  plan: StreamPlan;
  /** Must be called once. It throws if a second run of the function shows that the plan is wrong. */
  confirm(): void;
}

/** The plan has the values of this moment, whatever happens to the function's tensors later. */
export function planStream(caller: string, process: StreamProcess, options: StreamOptions): Draft {
  const checkedFunction = new StreamFunction(caller, process, options.onReport !== undefined);
  const { frameLength, window, ...framing } = framingOf(caller, options);
  const { channels, fftLength } = framing;
  const { state = [] } = options;
  if (!Array.isArray(state)) throw new Error(`${caller}: state must be an array of tensors.`);
  const { store } = activeBackend(caller);

  const [weights, ...args] = tidy(() => [
    windowOf(caller, window, frameLength),
    fftLength
      ? zeros([channels, (fftLength >> 1) + 1], 'complex64')
      : zeros([channels, frameLength]),
    ...state.map((values, index) => stateOf(caller, values, index)),
  ]).map(keep);
  const recording = new StrictRecording(caller, checkedFunction.call, args);
  const release = () => {
    recording.dispose();
    dispose([weights, args]);
  };
  try {
    const { sources, body, usesExtension } = recording.record();
    const plan = {
      ...framing,
      ...checkedFunction.results,
      sources: sources.map((source) => portableSource(store, caller, source)),
      body,
      extension: usesExtension ? store.wasm.extension?.compiled : undefined,
      window: dataOf(store, caller, weights),
      state: args.slice(1).map((x) => dataOf(store, caller, x)),
      usesWinograd: env().getBool('WASM_USE_WINOGRAD'),
    };
    const confirm = () => {
      try {
        recording.confirm();
      } finally {
        release();
      }
    };
    return { plan, confirm };
  } catch (error) {
    release();
    throw error;
  }
}
