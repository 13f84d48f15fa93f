import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { withTensors } from '../api/operands.js';
import { requireOneOf, requireWhole } from '../api/options.js';
import { cast, type TensorOf } from '../api/tensors.js';
import { checked } from '../arguments.js';
import type { DType } from '../dtypes.js';
import { type Cutoff, normalizedCutoffs } from './cutoffs.js';
import { type Window, windowValues } from './windows.js';

export interface FirwinOptions<D extends DType = DType> {
  /** A named window is symmetric here. `'hamming'` by default. */
  window?: Window;
  /** Whether the band from frequency 0 passes. Bands pass and stop in turn. */
  passZero?: boolean;
  /** By default 2, so that cut-offs are fractions of the Nyquist frequency. */
  sampleRate?: number;
  dtype?: D;
}

const MOST_TAPS = 2 ** 24;

/** The response of an ideal lowpass filter, `time` samples from its middle. */
const idealLowpass = (cutoff: number, time: number): number =>
  time === 0 ? cutoff : Math.sin(Math.PI * cutoff * time) / (Math.PI * time);

/** The taps of a linear-phase filter, by the window method. The first band that passes has gain 1. */
export const firwin = /* @__PURE__ */ checked(
  'firwin(length, cutoff, {window, passZero, sampleRate, dtype})',
  <D extends DType = 'float64'>(
    length: number,
    cutoff: Cutoff,
    options: FirwinOptions<D> = {},
  ): TensorOf<D, Rank.R1> => {
    const { window = 'hamming', passZero = true, sampleRate = 2, dtype = 'float64' } = options;
    requireWhole('firwin', 'length', length);
    if (length > MOST_TAPS) throw new Error(`firwin: length must be at most 2^24, not ${length}.`);
    requireOneOf('firwin', 'passZero', passZero, [true, false]);
    requireOneOf('firwin', 'dtype', dtype, ['float32', 'float64', 'complex64', 'complex128']);

    // Each pair of edges is a band that passes.
    const edges = [...(passZero ? [0] : []), ...normalizedCutoffs('firwin', cutoff, sampleRate)];
    if (edges.length % 2 === 1) {
      if (length % 2 === 0)
        throw new Error(
          `firwin: a filter that passes the Nyquist frequency needs an odd length, not ${length}.`,
        );
      edges.push(1);
    }
    const [low, high] = edges;
    const unityAt = low === 0 ? 0 : high === 1 ? 1 : (low + high) / 2;

    const design = ([given]: Tensor[]): Tensor => {
      const weights = windowValues('firwin', given ?? window, length, 'float64', true).dataSync();
      const timeOf = (i: number) => i - (length - 1) / 2;
      const taps = Float64Array.from(
        weights,
        (weight, i) =>
          weight *
          edges.reduce((sum, edge, k) => sum + (k % 2 ? 1 : -1) * idealLowpass(edge, timeOf(i)), 0),
      );
      const gain = taps.reduce(
        (sum, tap, i) => sum + tap * Math.cos(Math.PI * unityAt * timeOf(i)),
        0,
      );
      if (gain === 0)
        throw new Error(`firwin: with this window and a length of ${length}, the gain is 0.`);
      return cast(
        taps.map((tap) => tap / gain),
        dtype,
      );
    };
    const operands = typeof window === 'string' ? [] : [window];
    return withTensors('firwin', operands, design, () => 'float64') as TensorOf<D, Rank.R1>;
  },
);
