// Sound as tensors, and its level by time and frequency.
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { excerptOf, type Recording } from './audio_file.js';

export type FrequencyScale = 'linear' | 'mel';

export interface Framing {
  frameLength: number;
  frameStep: number;
  fftLength: number;
}

const LINEAR_ROWS = 256;
const MEL_BANDS = 128;

/** [channels, count], with silence outside the recording. */
export function samplesOf(recording: Recording, begin: number, count: number): tf.Tensor {
  return tf.tensor(excerptOf(recording, begin, count), [recording.channels.length, count]);
}

/** Bins of at most 24 Hz, so that every mel band has one, and shorter frames for a short sound. */
export function framingOf(sampleRate: number, length = Number.POSITIVE_INFINITY): Framing {
  const fftLength = Math.max(2 ** Math.ceil(Math.log2(sampleRate / 24)), 2 * LINEAR_ROWS);
  const frameLength = Math.min(fftLength, Math.max(2 ** Math.floor(Math.log2(length / 4)), 16));
  return { frameLength, frameStep: frameLength / 4, fftLength };
}

/** The power of a bin that holds a sine at full scale, under a Hann window. */
export const fullScalePower = (frameLength: number) => (frameLength / 4) ** 2;

/** [frames, rows] in dB: in each row, the strongest bin or band of any channel. */
export function levelsOf(
  samples: tf.Tensor,
  sampleRate: number,
  framing: Framing,
  scale: FrequencyScale,
): tf.Tensor {
  const bank = { sampleRate, bands: MEL_BANDS, scale: 'htk', norm: 'none' } as const;
  const power =
    scale === 'mel'
      ? tf.max(
          ag.melSpectrogram(samples, { ...framing, ...bank, center: false, windowAlign: 'start' }),
          0,
        )
      : inLinearRows(tf.max(ag.abs2(ag.stft(samples, framing)), 0));
  return ag.powerToDb(power, {
    ref: fullScalePower(framing.frameLength),
    floor: 1e-14,
    topDb: Infinity,
  });
}

/** Neighbouring rows share a bin, so that the last row has the Nyquist frequency. */
function inLinearRows(power: tf.Tensor): tf.Tensor {
  const frameStep = ((power.shape[1] as number) - 1) / LINEAR_ROWS;
  return tf.max(ag.frame(power, { frameLength: frameStep + 1, frameStep }), -1);
}
