// Frames, short-time transforms and mel spectrograms.
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { abs, conj, mul, pow, sub } from '../api/math.js';
import { isComplex, precisionOf } from '../dtypes.js';
import type { StftAttrs } from '../kernels/attributes.js';
import { gather, lengthOf, padAxis, resizeLast, sliceAxis } from '../kernels/movement.js';
import { defaultFftLength } from '../signal/fft_length.js';
import { reflectedSamples } from '../signal/reflection.js';
import { run } from '../tfjs/engine.js';
import { divOrZero, replaceZeros, widened } from './arithmetic.js';
import { broadcastTo, sumTo } from './broadcast.js';
import type { Call, Rule, Rules } from './rule.js';
import { scatterAdd } from './scatter.js';
import { irfftAdjoint, LAST_AXIS, rfftAdjoint } from './transforms.js';

const cutFrames = (x: Tensor, frameLength: number, frameStep: number) =>
  run('Frame', { x }, { frameLength, frameStep });
const overlapAdd = (x: Tensor, frameStep: number, length: number) =>
  run('OverlapAdd', { x }, { frameStep, length });

export const FRAMES: Rules = {
  Frame: ({ inputs, attrs, dy }: Call<StftAttrs>) => ({
    x: () => overlapAdd(dy, attrs.frameStep, lengthOf(inputs.x)),
  }),
  OverlapAdd: ({ inputs: { x }, attrs, dy }: Call<StftAttrs>) => ({
    x: () => sliceAxis(cutFrames(dy, lengthOf(x), attrs.frameStep), -2, 0, x.shape[x.rank - 2]),
  }),
};

/** The options of a short-time transform, with their defaults. */
function framingOf({ kernel, inputs, attrs, y }: Call<StftAttrs>) {
  const { frameLength, frameStep, window } = attrs;
  return {
    frameLength,
    frameStep,
    window: inputs.window
      ? widened(inputs.window, y)
      : run('FrameWindow', {}, { window, frameLength, dtype: precisionOf(y.dtype) }),
    fftLength: attrs.fftLength ?? defaultFftLength(kernel, frameLength),
    margin: attrs.center ? Math.floor(frameLength / 2) : 0,
  };
}

const stft: Rule<StftAttrs> = (call) => {
  const { inputs, attrs, dy } = call;
  const { x } = inputs;
  const { frameLength, frameStep, window, fftLength, margin } = framingOf(call);
  const length = lengthOf(x);
  const sources =
    margin > 0 &&
    attrs.padMode !== 'constant' &&
    reflectedSamples(length, -margin, length + margin);
  const dFrames = () =>
    resizeLast(
      isComplex(x.dtype)
        ? run('IFFTN', { x: dy }, { ...LAST_AXIS, norm: 'forward' })
        : rfftAdjoint(dy, fftLength, LAST_AXIS),
      frameLength,
    );
  return {
    x: () => {
      const dPadded = overlapAdd(mul(dFrames(), window), frameStep, length + 2 * margin);
      return sources
        ? scatterAdd(dPadded, sources, x.shape, x.rank - 1)
        : sliceAxis(dPadded, -1, margin, length);
    },
    window: () => {
      const padded = sources ? gather(x, sources, x.rank - 1) : padAxis(x, -1, margin, margin);
      return sumTo(mul(dFrames(), conj(cutFrames(padded, frameLength, frameStep))), window.shape);
    },
  };
};

const istft: Rule<StftAttrs> = (call) => {
  const { inputs, attrs, y, dy } = call;
  const { x } = inputs;
  const count = x.shape[x.rank - 2];
  const { frameLength, frameStep, window, fftLength, margin } = framingOf(call);
  const length = count === 0 ? 0 : (count - 1) * frameStep + frameLength;
  const uncropped = (signal: Tensor) => resizeLast(padAxis(signal, -1, margin, 0), length);
  const framesOf = (signal: Tensor) => cutFrames(signal, frameLength, frameStep);
  // If fftLength is less than frameLength, the end of each frame is cut off, and has no weight.
  const withinTransform = (x: Tensor) => resizeLast(resizeLast(x, fftLength), frameLength);
  const squares = broadcastTo(withinTransform(mul(window, window)), [count, frameLength]);
  const dWindowed = () =>
    framesOf(divOrZero(uncropped(dy), overlapAdd(squares, frameStep, length)));
  return {
    x: () => {
      const dFrames = resizeLast(mul(dWindowed(), window), fftLength);
      return attrs.twoSided
        ? run('FFTN', { x: dFrames }, { ...LAST_AXIS, norm: 'forward' })
        : irfftAdjoint(dFrames, LAST_AXIS);
    },
    window: () => {
      const inverse = attrs.twoSided ? 'IFFTN' : 'IRFFTN';
      const frames = run(inverse, { x: widened(x, y) }, { ...LAST_AXIS, shape: [fftLength] });
      // The window also acts through the envelope, by which the sum is divided.
      const throughEnvelope = mul(mul(2, withinTransform(window)), framesOf(uncropped(y)));
      const slopes = sub(resizeLast(frames, frameLength), throughEnvelope);
      return sumTo(mul(dWindowed(), conj(slopes)), window.shape);
    },
  };
};

/** The kernel does not keep its spectra, so the rule computes them again. */
const melSpectrogram: Rule<StftAttrs & { power: number }> = (call) => {
  const { inputs, attrs, y, dy } = call;
  const { power } = attrs;
  const spectra = run('STFT', inputs, attrs);
  const { fftLength } = framingOf(call);
  const bank = run('MelFilterbank', {}, { ...attrs, fftLength, dtype: y.dtype });
  const rows = reshape(dy, [dy.size / lengthOf(dy), lengthOf(dy)]);
  const dLevels = reshape(
    run('BatchMatMul', { a: rows, b: bank }, { transposeB: true }),
    spectra.shape,
  );
  const slopes = power === 2 ? 2 : mul(pow(replaceZeros(abs(spectra), 1), power - 2), power);
  return stft({ ...call, dy: mul(spectra, mul(dLevels, slopes)) });
};

export const SPECTROGRAMS: Rules = { STFT: stft, ISTFT: istft, MelSpectrogram: melSpectrogram };
