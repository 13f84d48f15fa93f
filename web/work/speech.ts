// Silero's voice detector, as an audio node. Only the Live view loads this, and with it the model.
import modelAddress from '@ricky0123/vad-web/dist/silero_vad_v6.onnx?url';
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { loadOnnx } from 'tfjs-backend-argand/onnx';

/** The model was trained on 512 new samples at 16 kHz, after the last 64 of the frame before. */
const FRAMING = { sampleRate: 16000, domain: 'time', frameLength: 576, frameStep: 512 } as const;

export const REPORT_SECONDS = FRAMING.frameStep / FRAMING.sampleRate;

/** Gives a node that only listens, and reports the probability of speech in each frame. */
export async function startSpeechDetector(
  context: AudioContext,
  onSpeech: (probability: number) => void,
): Promise<ag.StreamNode> {
  const response = await fetch(modelAddress);
  if (!response.ok) throw new Error(`the server answers ${response.status} for its model.`);
  const model = loadOnnx(await response.arrayBuffer());
  const listen = (input: tf.Tensor, state: tf.Tensor) => {
    const { output, stateN } = model.run({ input, state, sr: FRAMING.sampleRate });
    return { report: { speech: output }, state: [stateN] };
  };
  const state = [tf.zeros([2, 1, 128])];
  try {
    return await ag.createAudioNode(context, listen, {
      ...FRAMING,
      state,
      onReport: ({ speech }) => onSpeech(speech[0]),
    });
  } finally {
    // The node has its own copy of the weights.
    model.dispose();
    tf.dispose(state);
  }
}
