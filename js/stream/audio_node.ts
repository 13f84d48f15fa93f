import type { PlainValues } from '../api/values.js';
import { checked } from '../arguments.js';
import { PROCESSOR_SOURCE } from '../builds/processor.js';
import { activeBackend } from '../current_backend.js';
import { PROCESSOR_NAME } from './messages.js';
import { planStream, STREAM_OPTIONS, type StreamOptions, type StreamProcess } from './plan.js';
import { ProcessorLink } from './processor_link.js';
import { type Data, runnerInNewInstance } from './runner.js';
import { newState } from './state.js';

/** If its stream fails, it falls silent and fires `processorerror`, with the cause as the message. */
export interface StreamNode extends AudioWorkletNode {
  /** How many samples late the output is. */
  readonly latency: number;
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

function checkContext(context: BaseAudioContext): void {
  if (typeof context?.createGain !== 'function')
    throw new Error(`${CALLER}: the first argument must be an audio context.`);
  if (!context.audioWorklet)
    throw new Error(`${CALLER}: there is no AudioWorklet here. It needs HTTPS or localhost.`);
  if (context.state === 'closed') throw new Error(`${CALLER}: the audio context is closed.`);
}

/** A closed context runs its processors no more, so nothing else would free the heap or answer. */
function endWithContext(context: BaseAudioContext, link: ProcessorLink): void {
  const closeIfClosed = () =>
    context.state === 'closed' && link.close('the audio context is closed');
  context.addEventListener('statechange', closeIfClosed, { signal: link.ended });
}

function controlsOf(node: AudioWorkletNode, link: ProcessorLink, state: Data[]) {
  return {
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

async function openNode(
  context: BaseAudioContext,
  process: StreamProcess,
  options: StreamOptions,
): Promise<StreamNode> {
  checkContext(context);
  const plan = planStream(CALLER, process, options);
  const { runtime } = activeBackend(CALLER);
  const added = contextsWithProcessor.get(context) ?? addProcessor(context);
  contextsWithProcessor.set(context, added);
  const [build] = await Promise.all([runtime.loadUnthreaded(), added]);
  const blockLength: number = Reflect.get(context, 'renderQuantumSize') ?? 128;
  // Instances share their module's machine code, so the audio thread starts with it optimised.
  (await runnerInNewInstance(build, plan, blockLength)).warmUp(WARM_UP_MS, blockLength);

  checkContext(context);
  const node = new AudioWorkletNode(context, PROCESSOR_NAME, {
    channelCount: plan.channels,
    channelCountMode: 'explicit',
    outputChannelCount: [plan.channels],
  });
  const link = new ProcessorLink(node.port, (message) => {
    // Chromium's `onprocessorerror` listens to the second of these.
    for (const type of ['processorerror', 'error'])
      node.dispatchEvent(new ErrorEvent(type, { message, error: new Error(message) }));
  });
  endWithContext(context, link);
  const latency = await link.ask({ kind: 'open', compiled: build.compiled, plan, blockLength });
  if (latency === undefined)
    throw new Error(`${CALLER}: the audio thread did not start the stream: ${link.ending}.`);
  return Object.assign(node, { latency }, controlsOf(node, link, plan.state));
}

/** Gives a node that runs `process` on the audio thread, as `createStream` would. */
export const createAudioNode: typeof openNode = async (...args) =>
  // Checked inside the promise, so that bad arguments reject it as every other failure does.
  checked(`${CALLER}(context, process, {${STREAM_OPTIONS}})`, openNode)(...args);
