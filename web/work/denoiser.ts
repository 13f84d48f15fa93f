// The Live view's audio graph. It is the one part that has tensors on the page's own thread, because
// only that thread can make an audio node.
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { framingOf, fullScalePower, levelsOf } from './spectrogram.js';

const CHANNELS = 2;
const FRAMING = { frameLength: 1024, frameStep: 256 };

/** How much of a bin's power comes from the frames before. */
const SMOOTHING = 0.7;

/** An analyser keeps no more. */
const MOST_RECENT_SAMPLES = 32768;

/** A Wiener filter: each bin keeps the share of its power that is above the noise's. */
function denoise(spectrum: tf.Tensor, noise: tf.Tensor, leastGain: tf.Tensor, before: tf.Tensor) {
  const power = tf.add(tf.mul(before, SMOOTHING), tf.mul(ag.abs2(spectrum), 1 - SMOOTHING));
  const gain = tf.maximum(tf.sub(1, tf.div(noise, power)), leastGain);
  return [ag.mul(spectrum, gain), noise, leastGain, power];
}

export async function startDenoiser(context: AudioContext) {
  if (!(await tf.setBackend('wasm')))
    throw new Error('The wasm backend did not start: the console says why.');
  const state = [tf.scalar(1), tf.scalar(1), tf.zeros([CHANNELS, FRAMING.frameLength / 2 + 1])];
  const node = await ag
    .createAudioNode(context, denoise, { ...FRAMING, channels: CHANNELS, state })
    .finally(() => tf.dispose(state));

  // An analyser mixes its input to mono, where channels in opposite phase would cancel.
  const splitter = node.connect(new ChannelSplitterNode(context, { numberOfOutputs: CHANNELS }));
  const analysers = Array.from({ length: CHANNELS }, (_, channel) =>
    splitter.connect(new AnalyserNode(context, { fftSize: MOST_RECENT_SAMPLES }), channel),
  ) as AnalyserNode[];
  const recent = analysers.map(() => new Float32Array(MOST_RECENT_SAMPLES));
  const { sampleRate } = context;
  const framing = framingOf(sampleRate);
  const overlap = framing.frameLength - framing.frameStep;

  return {
    node,
    columnSeconds: framing.frameStep / sampleRate,

    set(noiseDb: number, reductionDb: number): void {
      node.setState(0, [fullScalePower(FRAMING.frameLength) * 10 ** (noiseDb / 10)]);
      node.setState(1, [10 ** (-reductionDb / 20)]);
    },

    /** The newest columns of the output's spectrogram, in dB; fewer if the others are gone. */
    newestLevels(columns: number): number[][] {
      const count = Math.min(columns * framing.frameStep + overlap, MOST_RECENT_SAMPLES);
      for (const [c, analyser] of analysers.entries()) analyser.getFloatTimeDomainData(recent[c]);
      return tf.tidy(() => {
        const samples = tf.stack(recent.map((channel) => tf.tensor(channel.subarray(-count))));
        return levelsOf(samples, sampleRate, framing, 'linear').arraySync() as number[][];
      });
    },
  };
}

export type Denoiser = Awaited<ReturnType<typeof startDenoiser>>;
