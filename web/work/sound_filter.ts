import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import type { Recording } from './audio_file.js';
import { inPieces, type Progress } from './progress.js';
import { framingOf, fullScalePower, samplesOf } from './spectrogram.js';

export interface SoundFilter {
  lowHz: number;
  highHz: number;
  /** There is no gate without it. */
  gateDb?: number;
}

const PIECE_SAMPLES = 2 ** 19;

/** A Blackman filter of n taps falls by 74 dB within this many times sampleRate / n. */
const BLACKMAN_TRANSITION = 5.5;

/** Keeps all of the band, and nothing further from it than 2 Hz or 2% of its lower cut-off. */
function bandTaps({ lowHz, highHz }: SoundFilter, sampleRate: number): tf.Tensor {
  const transitionHz = Math.max(0.02 * (lowHz || highHz), 2);
  const [lower, upper] = [Math.max(lowHz - transitionHz / 2, lowHz / 2), highHz + transitionHz / 2];
  const cutoffs = [lower, upper].filter((hz) => hz > 0 && hz < sampleRate / 2);
  if (cutoffs.length === 0) return tf.ones([1]);
  const length = 2 * Math.ceil((BLACKMAN_TRANSITION * sampleRate) / transitionHz / 2) + 1;
  const options = {
    window: 'blackman',
    passZero: lower === 0,
    sampleRate,
    dtype: 'float32',
  } as const;
  return ag.firwin(length, cutoffs, options);
}

/** Silences the bins that are below `gateDb`. A frame at each end is lost. */
function gated(samples: tf.Tensor, frameLength: number, gateDb: number): tf.Tensor {
  const framing = { frameLength, frameStep: frameLength / 4 };
  const spectrum = ag.stft(samples, framing);
  const isLoud = ag.greater(ag.abs2(spectrum), fullScalePower(frameLength) * 10 ** (gateDb / 10));
  return ag.istft(ag.mul(spectrum, isLoud), framing);
}

export async function filtered(
  recording: Recording,
  filter: SoundFilter,
  progress: Progress,
): Promise<Recording> {
  const { channels, sampleRate } = recording;
  const { frameLength } = framingOf(sampleRate, channels[0].length);
  const results = channels.map(({ length }) => new Float32Array(length));
  const taps = tf.tidy(() => bandTaps(filter, sampleRate));
  const reach = (taps.size - 1) / 2;

  /** With a frame's margin on each side, every sample that is kept lies in all of its frames. */
  const filterPiece = (begin: number, count: number) => {
    const length = (Math.ceil(count / frameLength) + 2) * frameLength;
    const samples = samplesOf(recording, begin - frameLength - reach, length + 2 * reach);
    const band = ag.convolve(samples, taps, { mode: 'valid' });
    const kept = filter.gateDb === undefined ? band : gated(band, frameLength, filter.gateDb);
    for (const [c, result] of results.entries())
      result.set(tf.slice(kept, [c, frameLength], [1, count]).dataSync(), begin);
  };
  await inPieces(channels[0].length, PIECE_SAMPLES, progress, (begin, count) =>
    tf.tidy(() => filterPiece(begin, count)),
  ).finally(() => taps.dispose());
  return { channels: results, sampleRate };
}
