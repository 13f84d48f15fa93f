import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { equal, where } from '../api/logic.js';
import { abs2, div } from '../api/math.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireOneOf, requireWhole } from '../api/options.js';
import { matMul } from '../api/products.js';
import { cast, tensor } from '../api/tensors.js';
import { checked, describe } from '../arguments.js';
import { precisionOf } from '../dtypes.js';
import { lengthOf } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { finiteLevels, requirePositive, requireRealSignal } from './checks.js';
import {
  checkFillsFrame,
  type Features,
  FRAMING,
  featureFraming,
  runFramed,
  type StftOptions,
  withWindow,
} from './framing.js';
import { byFrames } from './stretches.js';

export interface ChromaOptions extends Partial<StftOptions> {
  sampleRate: number;
  /** How far the music's A lies above 440 Hz, in semitones: 0 by default. It is not estimated. */
  tuning?: number;
}

const CLASSES = 12;
const [LOWEST_A_HZ, A_TO_C] = [27.5, 3];

/** The bins count most around this octave above the lowest A, and fade as a Gaussian. */
const [MIDDLE_OCTAVE, OCTAVE_DEVIATION] = [5, 2];

/** Smaller shares of a bin change no result, and their products would be subnormal, and slow. */
const LEAST_SHARE = 1e-18;

const gaussian = (deviations: number) => Math.exp(-0.5 * deviations ** 2);

/** The weight of each bin in each pitch class, as `[bins, 12]`. */
function designBank(sampleRate: number, fftLength: number, tuning: number): Float64Array {
  // Bin 0 has no pitch, so librosa puts it an octave and a half below bin 1.
  const semitonesOf = (bin: number) =>
    CLASSES * Math.log2(((bin || 2 ** -1.5) * sampleRate) / fftLength / LOWEST_A_HZ) - tuning;
  const bins = Math.floor(fftLength / 2) + 1;
  const weights = new Float64Array(bins * CLASSES);
  for (let bin = 0; bin < bins; bin++) {
    const pitch = semitonesOf(bin);
    const width = bin + 1 < fftLength ? Math.max(semitonesOf(bin + 1) - pitch, 1) : 1;
    const shares = Array.from({ length: CLASSES }, (_, pitchClass) => {
      const interval = pitch - A_TO_C - pitchClass;
      return gaussian((2 * (interval - CLASSES * Math.round(interval / CLASSES))) / width);
    });
    const gain =
      gaussian((pitch / CLASSES - MIDDLE_OCTAVE) / OCTAVE_DEVIATION) / Math.hypot(...shares);
    weights.set(
      shares.map((share) => (share < LEAST_SHARE ? 0 : share * gain)),
      bin * CLASSES,
    );
  }
  return weights;
}

/** The latest bank is kept, since its design takes far longer than a frame does. */
let latest: { key: string; weights: Float64Array } | undefined;

function bankOf(...design: Parameters<typeof designBank>): Tensor {
  if (latest?.key !== `${design}`) latest = { key: `${design}`, weights: designBank(...design) };
  return reshape(tensor(latest.weights), [-1, CLASSES]);
}

/**
 * From real `[..., samples]` to `[..., frames, 12]`: the power in each pitch class from C up, over
 * that of the frame's strongest.
 */
export const chroma = /* @__PURE__ */ checked(
  `chroma(x, {sampleRate, tuning, ${FRAMING}})`,
  <Signal extends Operand>(x: Signal, options: ChromaOptions) => {
    const { sampleRate, tuning = 0 } = options;
    const framing = featureFraming(options);
    requirePositive('chroma', 'sampleRate', sampleRate);
    if (!Number.isFinite(tuning))
      throw new Error(`chroma: tuning must be a finite number, not ${describe(tuning)}.`);
    for (const name of ['frameLength', 'frameStep', 'fftLength'] as const)
      requireWhole('chroma', name, framing[name]);
    requireOneOf('chroma', 'center', framing.center, [true, false]);
    requireOneOf('chroma', 'padMode', framing.padMode, ['reflect', 'constant']);

    return withTensors('chroma', withWindow(x, framing.window), ([signal, values]) => {
      requireRealSignal('chroma', signal);
      if (lengthOf(signal) === 0) throw new Error('chroma: the signal has no samples.');
      checkFillsFrame('chroma', signal, framing);
      const uncentred = { ...framing, window: values ?? framing.window, center: false };
      const bank = bankOf(sampleRate, framing.fftLength, tuning);
      const weights: Tensor = cast(bank, precisionOf(signal.dtype));
      const powers = byFrames(signal, framing, (samples) =>
        matMul(abs2(runFramed('chroma', 'STFT', samples, uncentred)), weights),
      );
      const strongest = run(
        'Max',
        { x: finiteLevels('chroma', powers) },
        { reductionIndices: -1, keepDims: true },
      );
      return div(powers, where(equal(strongest, 0), 1, strongest));
    }) as Features<Signal>;
  },
);
