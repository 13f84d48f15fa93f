// Spectra, windows and mel bands. A last axis of 1 or 2 holds a real or a complex number.
import type { Tensor } from '@tensorflow/tfjs-core';
import { arange } from '../../api/create.js';
import { cos, div, imag, maximum, minimum, mul, real, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { type ElementType, FLOAT32, FLOAT64 } from '../element_types.js';
import { refuse } from '../errors.js';
import { axisIn, rowMajor } from '../layout.js';
import { MAX_READ } from '../limits.js';
import { elementType, flag, type Operators, operator, refined } from '../operator.js';
import { tensorOfNumbers, Value } from '../value.js';
import { castTo } from './arithmetic.js';
import { filled } from './creation.js';
import { sliceAlong } from './movement.js';
import { withAxisMoved, withoutAxes, withUnitAxes } from './shapes.js';

function signalOf(x: Value, mustBeComplex: boolean): Tensor {
  const last = x.rank - 1;
  if (last < 1 || ![1, 2].includes(x.shape[last]))
    refuse(`the last axis of shape [${x.shape}] must have length 1 or 2`);
  const [re, im] = rowMajor(x.shape[last]).map((at) =>
    withoutAxes(sliceAlong(x, last, at, 1), [last]).dense(),
  );
  if (!im && !mustBeComplex) return re;
  return run('Complex', { real: re, imag: im ?? run('ZerosLike', { x: re }) });
}

/** The parts stay apart in memory, as the next op will most likely take them. */
function partsOf(type: ElementType, z: Tensor): Value {
  return withAxisMoved(Value.of(type, run('Pack', [real(z), imag(z)], { axis: 0 })), 0, z.rank);
}

function dft(
  x: Value,
  axis: number,
  given: number | undefined,
  isInverse: boolean,
  isOneSided: boolean,
): Value {
  if (axis === x.rank - 1) refuse('it cannot transform along the last axis');
  const isToReal = isInverse && isOneSided;
  const length = given ?? (isToReal ? 2 * (x.shape[axis] - 1) : x.shape[axis]);
  const signal = signalOf(x, false);
  const transform = (kernel: string) =>
    run(kernel, { x: signal }, { shape: [length], axes: [axis] });
  if (isToReal) return withUnitAxes(Value.of(x.type, transform('IRFFTN')), [-1]);
  if (isOneSided && x.shape.at(-1) === 2) refuse('a complex signal has no one-sided spectrum');
  return partsOf(x.type, transform(isInverse ? 'IFFTN' : isOneSided ? 'RFFTN' : 'FFTN'));
}

const output_datatype = refined(elementType, (type = FLOAT32) => type);

/** A sum of cosines of rising frequency, with these weights. */
function cosineWindow(weights: number[]) {
  return operator('#size', { periodic: flag(true), output_datatype }, ([given], attributes) => {
    const size = given.readOne();
    const angles = mul(
      arange(0, size, 1, 'float64'),
      (2 * Math.PI) / (attributes.periodic ? size : size - 1),
    );
    const terms = weights.map((weight, harmonic) => mul(cos(mul(angles, harmonic)), weight));
    return castTo(attributes.output_datatype, Value.of(FLOAT64, run('AddN', terms)));
  });
}

/** ONNX's triangles have their corners on whole bins. */
function melWeights([bands, length, sampleRate, lowHz, highHz]: number[]): Value {
  if (!(bands >= 0 && bands <= MAX_READ)) refuse(`it takes up to ${MAX_READ} bands, not ${bands}`);
  const [low, high] = [lowHz, highHz].map((hz) => 2595 * Math.log10(1 + hz / 700));
  const corners = rowMajor(bands + 2).map((at) => {
    const hz = 700 * (10 ** ((low + (at * (high - low)) / (bands + 2)) / 2595) - 1);
    return Math.floor(((length + 1) * hz) / sampleRate);
  });
  const [left, peak, right] = [0, 1, 2].map((at) =>
    tensorOfNumbers(FLOAT64, corners.slice(at, at + bands), [bands]),
  );
  const bins = withUnitAxes(
    Value.of(FLOAT64, arange(0, Math.floor(length / 2) + 1, 1, 'float64')),
    [1],
  ).dense();
  const slope = (distance: Tensor, width: Tensor) => sub(1, div(distance, maximum(width, 1)));
  const sides = minimum(
    slope(sub(peak, bins), sub(peak, left)),
    slope(sub(bins, peak), sub(right, peak)),
  );
  return Value.of(FLOAT64, maximum(sides, 0));
}

export const SIGNAL: Operators = {
  DFT: operator(
    'x #length? #axis?',
    { inverse: flag(), onesided: flag() },
    ([x, length, axis], { inverse, onesided }, { opset }) =>
      dft(
        x,
        axisIn(x.rank, axis?.readOne() ?? (opset < 20 ? 1 : -2)),
        length?.readOne(),
        inverse,
        onesided,
      ),
    { formerAttributes: ['axis'] },
  ),
  STFT: operator(
    'x #step window? #length?',
    { onesided: flag(true) },
    ([x, step, window, length], { onesided }) => {
      const frameLength =
        length?.readOne() ?? window?.size ?? refuse('it needs a window or a frame length');
      const samples = x.rank === 2 ? withUnitAxes(x, [2]) : x;
      if (onesided && samples.shape[2] === 2) refuse('a complex signal has no one-sided spectrum');
      const inputs = {
        x: signalOf(samples, !onesided),
        window: (window ?? filled(x.type, [frameLength], 1)).dense(),
      };
      const attrs = {
        frameLength,
        frameStep: step.readOne(),
        fftLength: frameLength,
        center: false,
      };
      return partsOf(x.type, run('STFT', inputs, attrs));
    },
  ),
  HannWindow: cosineWindow([0.5, -0.5]),
  HammingWindow: cosineWindow([25 / 46, -21 / 46]),
  BlackmanWindow: cosineWindow([0.42, -0.5, 0.08]),
  MelWeightMatrix: operator(
    '#bands #length #sampleRate #lowHz #highHz',
    { output_datatype },
    (inputs, given) =>
      castTo(given.output_datatype, melWeights(inputs.map((input) => input.readOne()))),
  ),
};
