import type { Tensor } from '@tensorflow/tfjs-core';
import { equal, where } from '../../api/logic.js';
import { add, div, exp, log, mul, pow, rsqrt, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { alongAxis, elementwise, reduced } from '../broadcast.js';
import { refuse } from '../errors.js';
import { axesFrom, axisIn, sizeOf } from '../layout.js';
import {
  choice,
  float,
  int,
  type Operators,
  operator,
  optional,
  positive,
  required,
} from '../operator.js';
import type { Value } from '../value.js';
import { paddedWith, sliceAlong } from './movement.js';
import { max, mean, normL1, normL2, sum } from './reductions.js';
import { flattened } from './shapes.js';

const epsilon = float(1e-5);

/** The precision of the statistics. That of the input is used, which is at least float32. */
const stash_type = choice(1, 10, 16, 11);

const meanSquareOf = (x: Value, axes: number[]) =>
  reduced(x, axes, (y, places) => mean(mul(y, y), places));

/** The result, and the reciprocal of the root mean square by which it was scaled. */
export function rmsNormalized(
  x: Value,
  axis: number,
  least: number,
  scale: Value,
  bias?: Value,
): Value[] {
  const squares = meanSquareOf(x, axesFrom(axisIn(x.rank, axis), x.rank));
  const gain = elementwise([squares], (y) => rsqrt(add(y, least)));
  const scaled = elementwise([x, gain, scale], (y, a, b) => mul(mul(y, a), b));
  return [bias ? elementwise([scaled, bias], add) : scaled, gain];
}

/** The result, the mean, and the reciprocal of the standard deviation. */
export function layerNormalized(
  x: Value,
  axis: number,
  least: number,
  scale: Value,
  bias?: Value,
): Value[] {
  const centre = reduced(x, axesFrom(axisIn(x.rank, axis), x.rank), mean);
  const [y, gain] = rmsNormalized(elementwise([x, centre], sub), axis, least, scale, bias);
  return [y, centre, gain];
}

function perChannel(x: Value, vector: Value): Value {
  if (x.rank < 2 || vector.size !== x.shape[1])
    refuse(`a vector of shape [${vector.shape}] does not suit the channels of shape [${x.shape}]`);
  return alongAxis(vector, 1, x.rank);
}

/** `operands` are the input, its mean and variance, and the scale and offset. */
function standardized(operands: Value[], varianceEpsilon: number): Value {
  return elementwise(operands, (x, centre, variance, scale, offset) =>
    run('FusedBatchNorm', { x, mean: centre, variance, scale, offset }, { varianceEpsilon }),
  );
}

/** `scale` and `bias` have an element for each channel, or for each group. */
function groupNormalized(
  x: Value,
  groups: number,
  scale: Value,
  bias: Value,
  least: number,
): Value {
  const [batch, channels, ...spatial] = x.shape;
  const grouped = x.reshaped([batch, groups, channels / groups, sizeOf(spatial)]);
  const centre = reduced(grouped, [2, 3], mean);
  const variance = meanSquareOf(elementwise([grouped, centre], sub), [2, 3]);
  const factors = [scale, bias].map((vector) => vector.reshaped([groups, vector.size / groups, 1]));
  return standardized([grouped, centre, variance, ...factors], least).reshaped(x.shape);
}

/** Before opset 13, all axes from `axis` on count as one. */
function softmaxBy(formula: (x: Tensor, axis: number) => Tensor) {
  return operator('x', { axis: optional('int') }, ([x], { axis }, { opset }) => {
    const along = axisIn(x.rank, axis ?? (opset < 13 ? 1 : -1));
    const isAlone = opset >= 13 || sizeOf(x.shape.slice(along + 1)) === 1;
    const [rows, own] = isAlone ? [x, along] : [flattened(x, along), 1];
    return x.size === 0 ? x : rows.like(formula(rows.held(), rows.placeOf(own))).reshaped(x.shape);
  });
}

function logSoftmax(x: Tensor, axis: number): Tensor {
  const shifted = sub(x, max(x, [axis]));
  return sub(shifted, log(sum(exp(shifted), [axis])));
}

/** For each channel, the sum of the squares of `size` channels around it. */
function nearbySquares(x: Value, size: number): Value {
  const channels = x.shape[axisIn(x.rank, 1)];
  const [before, after] = [Math.floor, Math.ceil].map((round) =>
    Math.min(round((size - 1) / 2), channels),
  );
  const margins = x.shape.map((_, axis): [number, number] =>
    axis === 1 ? [before, after] : [0, 0],
  );
  const squares = paddedWith(
    elementwise([x], (y) => mul(y, y)),
    margins,
    0,
  );
  const terms = axesFrom(0, before + after + 1).map((start) =>
    sliceAlong(squares, 1, start, channels),
  );
  return terms.reduce((a, b) => elementwise([a, b], add));
}

const LAYER = { axis: int(-1), epsilon, stash_type };

const RMS_NORMALIZATION = operator(
  'x scale',
  LAYER,
  ([x, scale], given) => rmsNormalized(x, given.axis, given.epsilon, scale),
  { outputs: 2 },
);

export const NORMALIZATIONS: Operators = {
  Softmax: softmaxBy((logits, dim) => run('Softmax', { logits }, { dim })),
  LogSoftmax: softmaxBy(logSoftmax),
  LayerNormalization: operator(
    'x scale bias?',
    LAYER,
    ([x, scale, bias], given) => layerNormalized(x, given.axis, given.epsilon, scale, bias),
    { outputs: 3 },
  ),
  RMSNormalization: RMS_NORMALIZATION,
  // onnxruntime's optimiser writes this into the default domain.
  SimplifiedLayerNormalization: RMS_NORMALIZATION,
  BatchNormalization: operator(
    'x scale bias mean variance',
    { epsilon, momentum: float(0.9), training_mode: choice(0), spatial: choice(1) },
    ([x, scale, bias, centre, variance], given) =>
      standardized(
        [x, ...[centre, variance, scale, bias].map((vector) => perChannel(x, vector))],
        given.epsilon,
      ),
  ),
  InstanceNormalization: operator('x scale bias', { epsilon }, ([x, scale, bias], given) =>
    groupNormalized(x, x.shape[1], perChannel(x, scale), perChannel(x, bias), given.epsilon),
  ),
  GroupNormalization: operator(
    'x scale bias',
    { epsilon, num_groups: positive(required('int')), stash_type },
    ([x, scale, bias], given) => groupNormalized(x, given.num_groups, scale, bias, given.epsilon),
  ),
  LpNormalization: operator('x', { axis: int(-1), p: choice(2, 1) }, ([x], { axis, p }) => {
    const norms = reduced(x, [axisIn(x.rank, axis)], p === 1 ? normL1 : normL2);
    return elementwise([x, norms], (y, norm) => div(y, where(equal(norm, 0), 1, norm)));
  }),
  LRN: operator(
    'x',
    { alpha: float(1e-4), beta: float(0.75), bias: float(1), size: positive(required('int')) },
    ([x], { alpha, beta, bias, size }) =>
      elementwise([x, nearbySquares(x, size)], (y, squares) =>
        div(y, pow(add(mul(squares, alpha / size), bias), beta)),
      ),
  ),
};
