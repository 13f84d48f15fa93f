import type { PlainValues } from '../api/values.js';
import { checked } from '../arguments.js';
import { PROCESSOR_SOURCE } from '../builds/processor.js';
import { activeBackend } from '../current_backend.js';
import type { Values } from '../dtypes.js';
import type { StreamProcess } from './function.js';
import { PROCESSOR_NAME, type Reports } from './messages.js';
import { NODE_OPTIONS, type NodeOptions } from './options.js';
import { planStream } from './plan.js';
import { ProcessorLink } from './processor_link.js';
import { ReportArrays } from './report_arrays.js';
import { type Data, type Reported, runnerInNewInstance } from './runner.js';
import { newState, requireState } from './state.js';

/** If its stream fails, it falls silent and fires `processorerror`, with the cause as the message. */
export interface StreamNode extends AudioWorkletNode {
  /** How many samples late the output is. */
  readonly latency: number;
  /** 0 if the function gives no output. */
  readonly outputChannels: number;
  /** A copy of one state tensor's values. It rejects if the node has failed or is disposed. */
  getState(index: number): Promise<Values>;
  /** Gives one state tensor new values. It resolves when the audio thread has the values; there is no need to wait. */
  setState(index: number, values: PlainValues): Promise<void>;
  reset(): Promise<void>;
  /** The fraction of the audio thread's time that the node takes over the next `seconds` of audio. */
  measureLoad(seconds?: number): Promise<number>;
  /** Disconnects the node and frees its heap. */
  dispose(): void;
}

const CALLER = 'createAudioNode';
const WARM_UP_MS = 50;

const contextsWithProcessor = new WeakMap<BaseAudioContext, Promise<void>>();

/** Loads the processor from a blob, because no way to name a file works under all bundlers. */
async function addProcessor(context: BaseAudioContext): Promise<void> {
  const address = URL.createObjectURL(new Blob([PROCESSOR_SOURCE], { type: 'text/javascript' }));
  try {
    await context.audioWorklet.addModule(address);
  } catch (error) {
    contextsWithProcessor.delete(context);
    throw new Error(
      `${CALLER}: the processor did not load (${error}). A Content Security Policy must allow 'blob:' in script-src.`,
    );
  } finally {
    URL.revokeObjectURL(address);
  }
}

/** Lets the page draw and take input. A timer would wait a second in a hidden tab. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}

function checkContext(context: BaseAudioContext): void {
  if (typeof context?.createGain !== 'function')
    throw new Error(`${CALLER}: the first argument must be an audio context.`);
  if (!context.audioWorklet)
    throw new Error(`${CALLER}: there is no AudioWorklet here. It needs HTTPS or localhost.`);
  if (context.state === 'closed') throw new Error(`${CALLER}: the audio context is closed.`);
}

function controlsOf(node: AudioWorkletNode, link: ProcessorLink, state: Data[]) {
  const askForState = (index: number) => link.ask<Values>({ kind: 'getState', index });
  let lastState: Promise<Values | undefined>[] | undefined;
  // A closed context runs its processors no more, so nothing else would free the heap or answer.
  // Rendering offline closes it too, and the state may be what that was for.
  const closeIfClosed = () => {
    if (node.context.state !== 'closed') return;
    lastState = state.map((_, index) => askForState(index));
    link.close('the audio context is closed');
  };
  node.context.addEventListener('statechange', closeIfClosed, { signal: link.ended });
  return {
    async getState(index: number): Promise<Values> {
      requireState('getState', state, index);
      const values = await (lastState?.[index] ?? askForState(index));
      if (!values) throw new Error(`getState: the node has ended, because ${link.ending}.`);
      return values.slice();
    },
    setState(index: number, values: PlainValues): Promise<void> {
      const data = newState(state, index, values);
      return link.ask({ kind: 'setState', index, data }).then(() => {});
    },
    reset: () => link.ask({ kind: 'reset' }).then(() => {}),
    async measureLoad(seconds = 1): Promise<number> {
      if (!(seconds > 0)) throw new Error(`measureLoad: seconds must be above 0, not ${seconds}.`);
      return (await link.ask({ kind: 'measureLoad', seconds })) ?? 0;
    },
    dispose(): void {
      node.disconnect();
      link.close('it is disposed');
    },
  };
}

/** An error of `onReport` is uncaught, as that of an event's listener is, and later frames go on. */
function reporterOf(report: Reported[], onReport: NodeOptions['onReport']) {
  const arrays = new ReportArrays(report);
  return ({ firstFrame, frames, bytes }: Reports) => {
    for (let k = 0; k < frames; k++) {
      try {
        onReport?.(arrays.readOneOf(bytes, k), firstFrame + k);
      } catch (error) {
        reportError(error);
      }
    }
  };
}

async function openNode<Name extends string>(
  context: BaseAudioContext,
  process: StreamProcess<Name>,
  options: NodeOptions<Name>,
): Promise<StreamNode> {
  checkContext(context);
  const { plan, confirm } = planStream(CALLER, process, {
    ...options,
    hostRate: context.sampleRate,
  });
  const { runtime } = activeBackend(CALLER);
  const added = contextsWithProcessor.get(context) ?? addProcessor(context);
  contextsWithProcessor.set(context, added);
  const [build] = await Promise.all([runtime.loadUnthreaded(), added, nextTask().then(confirm)]);
  const blockLength: number = Reflect.get(context, 'renderQuantumSize') ?? 128;
  const trial = await runnerInNewInstance(build, plan, blockLength);
  await nextTask();
  // Instances share their module's machine code, so the audio thread starts with it optimised.
  trial.warmUp(WARM_UP_MS, blockLength);

  checkContext(context);
  const { outputChannels } = plan;
  const node = new AudioWorkletNode(context, PROCESSOR_NAME, {
    channelCount: plan.channels,
    channelCountMode: 'explicit',
    // A node that only listens is silent, and may be connected like any other.
    outputChannelCount: [Math.max(outputChannels, 1)],
  });
  const link = new ProcessorLink(
    node.port,
    reporterOf(plan.report, options.onReport),
    (message) => {
      // Chromium's `onprocessorerror` listens to the second of these.
      for (const type of ['processorerror', 'error'])
        node.dispatchEvent(new ErrorEvent(type, { message, error: new Error(message) }));
    },
  );
  const controls = controlsOf(node, link, plan.state);
  const latency = await link.ask({ kind: 'open', compiled: build.compiled, plan, blockLength });
  if (latency === undefined)
    throw new Error(`${CALLER}: the audio thread did not start the stream: ${link.ending}.`);
  return Object.assign(node, { latency, outputChannels }, controls);
}

/** Gives a node that runs `process` on the audio thread, as `createStream` would. */
export const createAudioNode: typeof openNode = async (...args) =>
  // Checked inside the promise, so that bad arguments reject it as every other failure does.
  checked(`${CALLER}(context, process, {${NODE_OPTIONS}})`, openNode)(...args);
