import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import type { StftAttrs } from '../kernels/attributes.js';
import {
  add,
  broadcastTo,
  conj,
  divOrZero,
  floatTypeOf,
  gather,
  integers,
  mul,
  padAxis,
  resizeLast,
  run,
  scatterAdd,
  sliceAxis,
  sub,
  sumTo,
  toTensor,
  widened,
  zerosLike,
} from './ops.js';
import type { Call, Rule, Rules } from './rule.js';
import { irfftAdjoint, LAST_AXIS, rfftAdjoint } from './transforms.js';

const lengthOf = (x: Tensor): number => x.shape[x.rank - 1];
const nextPowerOfTwo = (n: number): number => 2 ** Math.ceil(Math.log2(n));

/** What a short-time transform did with its `count` frames. */
function framingOf({ inputs, attrs, y }: Call<StftAttrs>, count: number) {
  const { frameLength, frameStep, window } = attrs;
  const starts = reshape(integers(count, 0, frameStep), [count, 1]);
  return {
    window: inputs.window
      ? widened(inputs.window, y)
      : run('FrameWindow', {}, { window, frameLength, dtype: floatTypeOf(y) }),
    fftLength: attrs.fftLength ?? nextPowerOfTwo(frameLength),
    margin: attrs.center ? Math.floor(frameLength / 2) : 0,
    /** Of each sample of each frame, in the signal with its margins. */
    positions: add(starts, integers(frameLength)),
  };
}

/** Which sample is at each place of a signal with margins: a triangle wave, so it may reflect often. */
function reflectedSamples(length: number, margin: number): Tensor {
  const a = integers(length + 2 * margin, length - 1 - margin);
  const phase = run('Mod', { a, b: toTensor(Math.max(2 * (length - 1), 1), a) });
  return run('Abs', { x: sub(phase, length - 1) });
}

const cutFrames = (signal: Tensor, positions: Tensor) => gather(signal, positions, signal.rank - 1);

/** The adjoint of `cutFrames`. */
function overlapAdd(frames: Tensor, positions: Tensor, length: number): Tensor {
  return scatterAdd(frames, positions, [...frames.shape.slice(0, -2), length], frames.rank - 2);
}

const stft: Rule<StftAttrs> = (call) => {
  const { inputs, attrs, dy } = call;
  const { window, fftLength, margin, positions } = framingOf(call, dy.shape[dy.rank - 2]);
  const length = lengthOf(inputs.x);
  const sources = gather(reflectedSamples(length, margin), positions);
  const dFrames = () => resizeLast(rfftAdjoint(dy, fftLength, LAST_AXIS), attrs.frameLength);
  return {
    x: () => overlapAdd(mul(dFrames(), window), sources, length),
    window: () => sumTo(mul(dFrames(), cutFrames(inputs.x, sources)), window.shape),
  };
};

const istft: Rule<StftAttrs> = (call) => {
  const { inputs, attrs, y, dy } = call;
  const { x } = inputs;
  const count = x.shape[x.rank - 2];
  const { window, fftLength, margin, positions } = framingOf(call, count);
  const length = Math.max(count - 1, 0) * attrs.frameStep + attrs.frameLength;
  const uncropped = (signal: Tensor) => resizeLast(padAxis(signal, -1, margin, 0), length);
  const squares = mul(window, window);
  const envelope = overlapAdd(broadcastTo(squares, positions.shape), positions, length);
  const dWindowed = () => cutFrames(divOrZero(uncropped(dy), envelope), positions);
  return {
    x: () => irfftAdjoint(resizeLast(mul(dWindowed(), window), fftLength), LAST_AXIS),
    window: () => {
      const frames = run('IRFFTN', { x: widened(x, y) }, { ...LAST_AXIS, shape: [fftLength] });
      // The window also acts through the envelope, by which the sum is divided.
      const throughEnvelope = mul(mul(2, window), cutFrames(uncropped(y), positions));
      const slopes = sub(resizeLast(frames, attrs.frameLength), throughEnvelope);
      return sumTo(mul(dWindowed(), slopes), window.shape);
    },
  };
};

/** A long correlation is done in blocks, which keeps its sums from drifting and its FFTs in cache. */
const CORRELATION_BLOCK = 2 ** 14;

/** Each gradient is a correlation of `dy` with the other operand, by the call's own method. */
const convolve: Rule<{ method?: string }> = ({ inputs: { x, kernel }, attrs: { method }, dy }) => {
  const correlate = (signal: Tensor, taps: Tensor, mode: string) =>
    run('Convolve', { x: signal, kernel: run('Reverse', { x: conj(taps) }) }, { mode, method });
  const fullLength = lengthOf(x) + kernel.size - 1;
  const cropped = fullLength - lengthOf(dy);
  const first = Math.floor(cropped / 2);
  return {
    x: () => sliceAxis(correlate(dy, kernel, 'full'), -1, kernel.size - 1 - first, lengthOf(x)),
    kernel: () => {
      if (x.size === 0) return zerosLike(kernel);
      // With the rows end to end, each padded to the full length, one correlation sums over them all.
      const joined = (rows: Tensor) => reshape(rows, [rows.size]);
      const dFull = joined(padAxis(dy, -1, first, cropped - first));
      const samples = joined(padAxis(x, -1, 0, kernel.size - 1));
      const overlap = kernel.size - 1;
      const total = samples.size - overlap;
      const block = Math.max(CORRELATION_BLOCK, 4 * overlap);
      const parts = Array.from({ length: Math.ceil(total / block) }, (_, i) => {
        const count = Math.min(block, total - i * block);
        const taps = sliceAxis(samples, 0, i * block, count);
        return correlate(sliceAxis(dFull, 0, i * block, count + overlap), taps, 'valid');
      });
      return sumTo(run('Pack', parts, { axis: 0 }), kernel.shape);
    },
  };
};

export const SIGNAL: Rules = { STFT: stft, ISTFT: istft, Convolve: convolve };
