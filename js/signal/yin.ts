// The pitch estimator of de Cheveigné and Kawahara, in librosa's variant.
import { reshape, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { arange } from '../api/create.js';
import { equal, greater, less, lessEqual, where } from '../api/logic.js';
import { abs, abs2, add, clip, div, mul, square, sub } from '../api/math.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireOneOf, requireWhole, warnOnce } from '../api/options.js';
import { irfft, rfft } from '../api/spectral.js';
import { cast } from '../api/tensors.js';
import { checked, describe } from '../arguments.js';
import { precisionOf } from '../dtypes.js';
import { gather, lengthOf, padAxis, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { finiteLevels, requirePositive, requireRealSignal } from './checks.js';
import { nextFastLength } from './fast_length.js';
import { type Contour, checkFillsFrame } from './framing.js';
import { byFrames } from './stretches.js';

export interface YinOptions {
  sampleRate: number;
  /** The range of pitches to look in. Two periods of `lowHz` should fit in a frame. */
  lowHz: number;
  highHz: number;
  /** 2048 by default. */
  frameLength?: number;
  /** By default, a quarter of a frame. */
  frameStep?: number;
  /** The first dip of the normalised difference below this gives the period: 0.1 by default. */
  threshold?: number;
  /** Centres frame k on sample `k * frameStep`, by padding with zeros. True by default. */
  center?: boolean;
}

/** The share of a frame's power from which its mean counts as an offset: twice the deviation. */
const OFFSET_SHARE = 0.8;

const and = (a: Tensor, b: Tensor) => run('LogicalAnd', { a, b });
const columns = (x: Tensor, first: number, count = 1) => sliceAxis(x, 1, first, count);
const meanOfRows = (x: Tensor) => run('Mean', { x }, { axis: 1, keepDims: true });
const runningSums = (x: Tensor) => run('Cumsum', { x }, { axis: 1 });
const nonzero = (x: Tensor) => where(equal(x, 0), 1, x);

/**
 * Scales each frame to a peak of 1, so that its squares neither overflow nor vanish. It also removes
 * a large offset, which would cancel the differences' digits and hide their dips.
 */
function levelled(frames: Tensor): Tensor {
  const peaks = run('Max', { x: abs(frames) }, { reductionIndices: 1, keepDims: true });
  const scaled = div(frames, nonzero(peaks));
  const mean = finiteLevels('yin', meanOfRows(scaled));
  const isOffset = greater(square(mean), mul(meanOfRows(square(scaled)), OFFSET_SHARE));
  return sub(scaled, where(isOffset, mean, 0));
}

/** The squared distance of each frame from itself, shifted by 1 to `longest` samples. */
function differences(frames: Tensor, longest: number): Tensor {
  const n = nextFastLength(lengthOf(frames) + longest);
  const correlation = irfft(abs2(rfft(frames, { n })), { n });
  const lost = sub(columns(correlation, 0), columns(correlation, 1, longest));
  // The energy that a shift moves out of the frame. librosa counts none at a shift of 1.
  const energies = runningSums(square(columns(frames, 0, longest)));
  return sub(mul(lost, 2), padAxis(columns(energies, 1, longest - 1), 1, 1, 0));
}

/** The column of each row's first dip below the threshold, or else of its least value. */
function firstDip(curves: Tensor, threshold: number): Tensor {
  const next = padAxis(columns(curves, 1, lengthOf(curves) - 1), 1, 0, 1);
  const isDip = and(less(curves, threshold), lessEqual(curves, next));
  return reshape(run('ArgMin', { x: where(isDip, -1, curves) }, { axis: 1 }), [-1, 1]);
}

/** Moves each column to the vertex of the parabola through it and its neighbours, if that is near. */
function refined(curves: Tensor, column: Tensor): Tensor {
  const last = lengthOf(curves) - 1;
  const around = gather(curves, clip(add(column, [-1, 0, 1]), 0, last), 1, 1);
  const [before, at, after] = [0, 1, 2].map((k) => columns(around, k));
  const fall = div(sub(before, after), 2);
  const curvature = add(sub(before, at), sub(after, at));
  const isInside = and(greater(column, 0), less(column, last));
  const isNear = and(isInside, less(abs(fall), abs(curvature)));
  const shift = div(where(isNear, fall, 0), where(isNear, curvature, 1));
  return add(cast(column, curves.dtype), shift);
}

/** The period of each row in samples, from `shortest` to `longest`. */
function periodsOf(frames: Tensor, shortest: number, longest: number, threshold: number): Tensor {
  const distances = tidy(() =>
    differences(
      tidy(() => levelled(frames)),
      longest,
    ),
  );
  const means = div(runningSums(distances), arange(1, longest + 1, 1, frames.dtype));
  const curves = columns(div(distances, nonzero(means)), shortest - 1, longest - shortest + 1);
  return add(refined(curves, firstDip(curves, threshold)), shortest);
}

function checkRange({ sampleRate, lowHz, highHz }: YinOptions, frameLength: number): void {
  for (const [name, value] of Object.entries({ sampleRate, lowHz, highHz }))
    requirePositive('yin', name, value);
  if (highHz > sampleRate / 2)
    throw new Error(`yin: highHz, ${highHz}, is above the Nyquist frequency of ${sampleRate / 2}.`);
  if (lowHz >= highHz)
    throw new Error(`yin: lowHz, ${lowHz}, must be less than highHz, ${highHz}.`);
  const period = sampleRate / lowHz;
  if (period < Math.floor(frameLength / 2)) return;
  const advice = `Raise lowHz, or frameLength to ${2 * Math.floor(period) + 2}.`;
  if (period >= frameLength - 1)
    throw new Error(`yin: lowHz, ${lowHz}, is too low for a frame of ${frameLength}. ${advice}`);
  warnOnce(
    'yin of a short frame',
    `yin: a frame of ${frameLength} holds fewer than two periods of lowHz, so low pitches may be wrong. ${advice}`,
  );
}

/** From real `[..., samples]` to `[..., frames]`: the fundamental frequency in Hz. */
export const yin = /* @__PURE__ */ checked(
  'yin(x, {sampleRate, lowHz, highHz, frameLength, frameStep, threshold, center})',
  <Signal extends Operand>(x: Signal, options: YinOptions) => {
    const {
      sampleRate,
      lowHz,
      highHz,
      frameLength = 2048,
      threshold = 0.1,
      center = true,
    } = options;
    const { frameStep = Math.floor(frameLength / 4) } = options;
    requireWhole('yin', 'frameLength', frameLength);
    checkRange(options, frameLength);
    requireWhole('yin', 'frameStep', frameStep);
    requireOneOf('yin', 'center', center, [true, false]);
    if (typeof threshold !== 'number' || Number.isNaN(threshold))
      throw new Error(`yin: threshold must be a number, not ${describe(threshold)}.`);
    const [shortest, longest] = [Math.floor(sampleRate / highHz), Math.ceil(sampleRate / lowHz)];
    const layout = { span: frameLength, frameStep, center, padMode: 'constant' } as const;

    return withTensors('yin', [x], ([signal]) => {
      requireRealSignal('yin', signal);
      if (!center) checkFillsFrame('yin', signal, layout);
      const periods = byFrames(signal, layout, (samples) => {
        const floats = cast(samples, precisionOf(signal.dtype));
        const frames = run('Frame', { x: floats }, { frameLength, frameStep });
        const rows = reshape(frames, [-1, frameLength]);
        return reshape(periodsOf(rows, shortest, longest, threshold), frames.shape.slice(0, 2));
      });
      return div(sampleRate, periods);
    }) as Contour<Signal>;
  },
);
