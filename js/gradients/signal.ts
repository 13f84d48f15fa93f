import {
  abs,
  gather,
  mod,
  reshape,
  reverse,
  scalar,
  type Tensor,
  transpose,
  util,
} from '@tensorflow/tfjs-core';
import type { StftAttrs } from '../kernels/attributes.js';
import {
  add,
  broadcastTo,
  conj,
  divOrZero,
  integers,
  mul,
  padAxis,
  resize,
  resizeLast,
  run,
  sub,
  sumTo,
} from './ops.js';
import type { Call, Rule, Rules } from './rule.js';
import { irfftAdjoint, LAST_AXIS, rfftAdjoint } from './transforms.js';

const lengthOf = (x: Tensor): number => x.shape[x.rank - 1];
const nextPowerOfTwo = (n: number): number => 2 ** Math.ceil(Math.log2(n));

/** What a short-time transform did with its `count` frames. */
function framingOf({ inputs, attrs }: Call<StftAttrs>, count: number) {
  const { frameLength, frameStep, window } = attrs;
  const starts = reshape(integers(count, 0, frameStep), [count, 1]);
  return {
    window: inputs.window ?? run('FrameWindow', {}, { window, frameLength, dtype: 'float32' }),
    fftLength: attrs.fftLength ?? nextPowerOfTwo(frameLength),
    margin: attrs.center ? Math.floor(frameLength / 2) : 0,
    /** Of each sample of each frame, in the signal with its margins. */
    positions: add(starts, integers(frameLength)),
  };
}

/** Which sample is at each place of a signal with margins: a triangle wave, so it may reflect often. */
function reflectedSamples(length: number, margin: number): Tensor {
  const period = scalar(Math.max(2 * (length - 1), 1), 'int32');
  const phase = mod(integers(length + 2 * margin, length - 1 - margin), period);
  return abs(sub(phase, scalar(length - 1, 'int32')));
}

const cutFrames = (signal: Tensor, positions: Tensor) => gather(signal, positions, signal.rank - 1);

/** The adjoint of `cutFrames`. */
function overlapAdd(frames: Tensor, positions: Tensor, length: number): Tensor {
  const batch = frames.shape.slice(0, -2);
  const x = transpose(reshape(frames, [util.sizeFromShape(batch), positions.size]));
  const segmentIds = reshape(positions, [positions.size]);
  const sums = run('UnsortedSegmentSum', { x, segmentIds }, { numSegments: length });
  return reshape(transpose(sums), [...batch, length]);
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
      const frames = run('IRFFTN', { x }, { ...LAST_AXIS, shape: [fftLength] });
      // The window also acts through the envelope, by which the sum is divided.
      const throughEnvelope = mul(mul(2, window), cutFrames(uncropped(y), positions));
      const slopes = sub(resizeLast(frames, attrs.frameLength), throughEnvelope);
      return sumTo(mul(dWindowed(), slopes), window.shape);
    },
  };
};

/** Each gradient is the correlation of the full result's gradient with the other operand. */
const convolve: Rule = ({ inputs: { x, kernel }, dy }) => {
  const fullLength = lengthOf(x) + kernel.size - 1;
  const cropped = fullLength - lengthOf(dy);
  const dFull = () => padAxis(dy, -1, Math.floor(cropped / 2), Math.ceil(cropped / 2));
  return {
    x: () => run('Convolve', { x: dFull(), kernel: reverse(conj(kernel)) }, { mode: 'valid' }),
    kernel: () => {
      const [forward, inverse] = dy.dtype === 'complex64' ? ['FFTN', 'IFFTN'] : ['RFFTN', 'IRFFTN'];
      const attrs = { ...LAST_AXIS, shape: [nextPowerOfTwo(fullLength)] };
      const cross = mul(run(forward, { x: dFull() }, attrs), conj(run(forward, { x }, attrs)));
      return resize(run(inverse, { x: sumTo(cross, [lengthOf(cross)]) }, attrs), kernel.shape);
    },
  };
};

export const SIGNAL: Rules = { STFT: stft, ISTFT: istft, Convolve: convolve };
