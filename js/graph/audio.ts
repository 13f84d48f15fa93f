// The front end of TensorFlow's speech models.
import type { Tensor } from '@tensorflow/tfjs-core';
import { abs, abs2, log, maximum, mul, sqrt } from '../api/math.js';
import { requireWhole } from '../api/options.js';
import { matMul } from '../api/products.js';
import { tensor } from '../api/tensors.js';
import { lengthOf, sliceAxis, transpose } from '../kernels/movement.js';
import { dct } from '../signal/dct.js';
import { stft } from '../signal/stft.js';
import { type GraphOp, type GraphOps, integersOf } from './node.js';

const LEAST_LEVEL = 1e-12;

function requireRank(op: string, x: Tensor, rank: number, axes: string): void {
  if (x.rank !== rank) throw new Error(`${op}: the input must be [${axes}], not [${x.shape}].`);
}

const audioSpectrogram: GraphOp = ({ inputs: [samples], attrs }, op) => {
  const { window_size: frameLength, stride: frameStep, magnitude_squared: isSquared } = attrs;
  requireRank(op, samples, 2, 'samples, channels');
  requireWhole(op, 'window_size', frameLength, 2);
  requireWhole(op, 'stride', frameStep);
  return (isSquared ? abs2 : abs)(stft(transpose(samples, [1, 0]), { frameLength, frameStep }));
};

/**
 * TensorFlow's mel filters are triangles on the mel scale, and weight magnitudes. librosa's are
 * triangles in hertz, and weight powers.
 */
const mfcc: GraphOp = ({ inputs: [power, rate], attrs }, op) => {
  const {
    lower_frequency_limit: lowHz = 20,
    upper_frequency_limit: highHz = 4000,
    filterbank_channel_count: bands = 40,
    dct_coefficient_count: coefficients = 13,
  } = attrs as Record<string, number>;
  const [sampleRate] = integersOf(rate);
  requireRank(op, power, 3, 'channels, frames, bins');
  requireWhole(op, 'the number of bins', lengthOf(power), 2);
  requireWhole(op, 'sample_rate', sampleRate);
  requireWhole(op, 'dct_coefficient_count', coefficients);
  requireWhole(op, 'filterbank_channel_count', bands, coefficients);

  const binHz = sampleRate / 2 / (lengthOf(power) - 1);
  const [first, last] = [Math.floor(lowHz / binHz + 1.5), Math.floor(highHz / binHz)];
  if (!(lowHz >= 0 && lowHz < highHz && last < lengthOf(power))) {
    throw new Error(
      `${op}: the limits of ${lowHz} and ${highHz} Hz must rise, from 0 to at most ${sampleRate / 2}.`,
    );
  }
  const melOf = (hz: number) => Math.log1p(hz / 700);
  const spacing = (melOf(highHz) - melOf(lowHz)) / (bands + 1);
  const bins = Math.max(last + 1 - first, 0);
  const bank = Float32Array.from({ length: bins * bands }, (_, i) => {
    const place = (melOf((first + Math.floor(i / bands)) * binHz) - melOf(lowHz)) / spacing;
    return Math.max(1 - Math.abs(place - 1 - (i % bands)), 0);
  });
  const magnitudes = sqrt(sliceAxis(power, -1, Math.min(first, last + 1), bins));
  const levels = log(maximum(matMul(magnitudes, tensor(bank, [bins, bands])), LEAST_LEVEL));
  return mul(sliceAxis(dct(levels), -1, 0, coefficients), (2 * bands) ** -0.5);
};

export const audioOps = (): GraphOps => ({ AudioSpectrogram: audioSpectrogram, Mfcc: mfcc });
