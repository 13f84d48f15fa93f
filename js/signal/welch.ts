import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { fftfreq, rfftfreq } from '../api/create.js';
import { abs2, add, div, mul, sub } from '../api/math.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireWhole, warnOnce } from '../api/options.js';
import { fft, rfft } from '../api/spectral.js';
import { cast } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { isComplex, isInteger, precisionOf } from '../dtypes.js';
import { lengthOf, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { type Window, windowValues } from './windows.js';

export interface WelchOptions {
  sampleRate?: number;
  /** By default 256, or the length of a given window. */
  frameLength?: number;
  /** By default half a frame, rounded up. */
  frameStep?: number;
  window?: Window;
}

// A long signal is framed in parts, so that its frames take less memory than the signal. The number
// of parts is limited, because each part's gradient is as long as the whole signal.
const LEAST_PART = 2 ** 18;
const MOST_PARTS = 16;

/** The frames of `x`, each with its own mean subtracted. */
function centredFrames(x: Tensor, frameLength: number, frameStep: number): Tensor {
  // Integers go through float64, because float32 would round large ones before the subtraction.
  const exact = isInteger(x.dtype) ? cast(x, 'float64') : x;
  const frames = run('Frame', { x: exact }, { frameLength, frameStep });
  const centred = sub(frames, run('Mean', { x: frames }, { axis: -1, keepDims: true }));
  return isInteger(x.dtype) ? cast(centred, 'float32') : centred;
}

/** The mean of the frames' power spectra, after subtracting each frame's own mean. */
function meanPower(signal: Tensor, window: Tensor, frameStep: number): Tensor {
  const frameLength = window.size;
  const count = Math.floor((lengthOf(signal) - frameLength) / frameStep) + 1;
  const rows = Math.max(signal.size / lengthOf(signal), 1);
  const perPart = Math.ceil(Math.max(count / MOST_PARTS, LEAST_PART / (rows * frameLength)));
  const transform = isComplex(signal.dtype) ? fft : rfft;
  const sums = Array.from({ length: Math.ceil(count / perPart) }, (_, part) =>
    tidy(() => {
      const length = (Math.min(perPart, count - part * perPart) - 1) * frameStep + frameLength;
      // Each step frees what it has made on the way.
      const samples = () => sliceAxis(signal, -1, part * perPart * frameStep, length);
      const frames = () => tidy(() => centredFrames(samples(), frameLength, frameStep));
      const windowed = () => tidy(() => mul(frames(), window));
      return run('Sum', { x: abs2(tidy(() => transform(windowed()))) }, { axis: -2 });
    }),
  );
  return div(
    sums.reduce((total, sum) => add(total, sum)),
    count,
  );
}

/**
 * Welch's estimate of the power spectral density, as `[frequencies, density]`. It is one-sided for a
 * real signal, and two-sided, in the order of `fftfreq`, for a complex one.
 */
export const welch = /* @__PURE__ */ checked(
  'welch(x, {sampleRate, frameLength, frameStep, window})',
  (x: Operand, options: WelchOptions = {}): [frequencies: Tensor, density: Tensor] => {
    const { sampleRate = 1, window: given = 'hann' } = options;
    if (!(sampleRate > 0))
      throw new Error(`welch: sampleRate must be positive, not ${sampleRate}.`);
    return withTensors(
      'welch',
      typeof given === 'string' ? [x] : [x, given],
      ([samples, values]) => {
        const wanted = options.frameLength ?? values?.size ?? 256;
        requireWhole('welch', 'frameLength', wanted);
        const frameLength = Math.min(wanted, lengthOf(samples) ?? 0);
        if (frameLength < wanted) {
          const message = `welch: the signal of ${frameLength} samples is shorter than a frame of ${wanted}`;
          if (values || frameLength === 0) throw new Error(`${message}.`);
          warnOnce('welch of a short signal', `${message}, so frameLength ${frameLength} is used.`);
        }
        const { frameStep = Math.ceil(frameLength / 2) } = options;
        requireWhole('welch', 'frameStep', frameStep);

        const dtype = precisionOf(samples.dtype);
        const window = cast(windowValues('welch', values ?? given, frameLength, dtype), dtype);
        const energy = run('Sum', { x: abs2(window) });
        const density = div(meanPower(samples, window, frameStep), mul(energy, sampleRate));
        if (isComplex(samples.dtype)) return [fftfreq(frameLength, 1 / sampleRate, dtype), density];
        // Each bin but those at 0 and at Nyquist also stands for its negative frequency.
        const sides = Array.from({ length: lengthOf(density) }, (_, k) =>
          (2 * k) % frameLength ? 2 : 1,
        );
        return [rfftfreq(frameLength, 1 / sampleRate, dtype), mul(density, sides)];
      },
    );
  },
);
