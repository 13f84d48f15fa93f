// What onnxruntime's optimiser leaves in files, in the domain com.microsoft.
import { add } from '../../api/math.js';
import { elementwise } from '../broadcast.js';
import { refuse } from '../errors.js';
import { present } from '../graph.js';
import { axesFrom, rowMajor } from '../layout.js';
import { flag, float, type Operators, operator, optional, refined } from '../operator.js';
import type { Value } from '../value.js';
import {
  type Activate,
  activationNamed,
  checkActivation,
  gelu,
  geluByTanh,
  swish,
} from './activations.js';
import { CONVOLUTION, convolved, FILTER } from './convolutions.js';
import { layerNormalized, rmsNormalized } from './normalizations.js';
import { GEMM, GEMM_WEIGHTS, gemm, matMul, scaled, withLastAxesSwapped } from './products.js';
import {
  DEQUANTIZE_LINEAR,
  productToFloat,
  QUANTIZE_LINEAR,
  quantizedDynamically,
  withMatricesAt,
} from './quantized.js';
import { LSTM, lstm, ofDirection, type Weights } from './recurrent.js';
import { withoutAxes } from './shapes.js';

const sumOf = (...terms: (Value | undefined)[]) =>
  present(terms).reduce((a, b) => elementwise([a, b], add));

const activation = refined(optional('string'), (name) => name && checkActivation(name));

const activated = (x: Value, name: string | undefined, parameters: (number | undefined)[] = []) =>
  name
    ? elementwise(
        [x],
        activationNamed(name, (at) => parameters[at]),
      )
    : x;

const afterBias = (activate: Activate) =>
  operator('x bias?', {}, (inputs) => elementwise([sumOf(...inputs)], activate));

/** With `isBatchMoved`, the first axis is that of the rows, and the batch follows it. */
function operandOf(x: Value, isTransposed: boolean, isBatchMoved: boolean): Value {
  if (x.rank < 2) return x;
  const axes = isBatchMoved ? [...axesFrom(1, x.rank - 1), 0, x.rank - 1] : rowMajor(x.rank);
  return x.transposed(isTransposed ? withLastAxesSwapped(axes) : axes);
}

function dynamicProduct(x: Value, b: Value, bScale: Value, bZero?: Value): Value {
  const [a, aScale, aZero] = quantizedDynamically(x);
  return productToFloat([a, b, aScale, bScale], aZero, bZero);
}

/**
 * These lie as [directions, depth, gates × units], and an LSTM multiplies by all gates at once. A
 * bidirectional layer has a part of the weights and of the zero points for each direction.
 */
function quantizedWeights(
  given: (Value | undefined)[],
  scales: Value,
  zeros: (Value | undefined)[],
): Weights {
  const parts = present(given);
  const shape = [parts.reduce((sum, part) => sum + part.shape[0], 0), ...parts[0].shape.slice(1)];
  if (
    shape.length !== 3 ||
    scales.shape[0] !== shape[0] ||
    zeros[0]?.shape[0] !== parts[0].shape[0]
  )
    refuse(`weights of shape [${shape}] need a scale and a zero point for each direction`);
  const multiply = (rows: Value, at: number) =>
    dynamicProduct(rows, withoutAxes(parts[at], [0]), ofDirection(scales, at), zeros[at]);
  return { shape: withLastAxesSwapped(shape), multiply };
}

const SKIP = { epsilon: float(1e-12) };

export const MICROSOFT: Operators = {
  Gelu: operator('x', {}, (inputs) => elementwise(inputs, gelu)),
  BiasGelu: afterBias(gelu),
  FastGelu: afterBias(geluByTanh),
  QuickGelu: operator('x', { alpha: float(1.702) }, (inputs, { alpha }) =>
    elementwise(inputs, (x) => swish(x, alpha)),
  ),
  FusedConv: operator(
    'x w b? z?',
    { ...CONVOLUTION, activation, activation_params: optional('floats') },
    ([x, w, b, z], given) =>
      activated(sumOf(convolved(x, w, b, given), z), given.activation, given.activation_params),
    FILTER,
  ),
  FusedGemm: operator(
    'a b c?',
    {
      ...GEMM,
      activation,
      activation_alpha: optional('float'),
      activation_beta: optional('float'),
      activation_gamma: optional('float'),
    },
    ([a, b, c], given) =>
      activated(gemm(a, b, c, given), given.activation, [
        given.activation_alpha,
        given.activation_beta ?? given.activation_gamma,
      ]),
    GEMM_WEIGHTS,
  ),
  FusedMatMul: operator(
    'a b',
    { alpha: float(1), transA: flag(), transB: flag(), transBatchA: flag(), transBatchB: flag() },
    ([a, b], given) =>
      scaled(
        matMul(
          operandOf(a, given.transA, given.transBatchA),
          operandOf(b, given.transB, given.transBatchB),
        ),
        given.alpha,
      ),
  ),
  SkipLayerNormalization: operator(
    'x skip gamma beta? bias?',
    SKIP,
    ([x, skip, gamma, beta, bias], { epsilon }) => {
      const total = sumOf(x, skip, bias);
      return [...layerNormalized(total, -1, epsilon, gamma, beta), total];
    },
    { outputs: 4 },
  ),
  SkipSimplifiedLayerNormalization: operator(
    'x skip gamma bias?',
    SKIP,
    ([x, skip, gamma, bias], { epsilon }) => {
      const total = sumOf(x, skip, bias);
      const [y, gain] = rmsNormalized(total, -1, epsilon, gamma);
      return [y, undefined, gain, total];
    },
    { outputs: 4 },
  ),
  QuantizeLinear: QUANTIZE_LINEAR,
  DequantizeLinear: DEQUANTIZE_LINEAR,
  MatMulIntegerToFloat: operator(
    'a b aScale bScale aZero? bZero? bias?',
    {},
    ([a, b, aScale, bScale, aZero, bZero, bias]) =>
      sumOf(productToFloat([a, b, aScale, bScale], aZero, bZero), bias),
    withMatricesAt([1, 5]),
  ),
  DynamicQuantizeMatMul: operator(
    'a b bScale bZero? bias?',
    {},
    ([a, b, bScale, bZero, bias]) => sumOf(dynamicProduct(a, b, bScale, bZero), bias),
    withMatricesAt([1, 3]),
  ),
  DynamicQuantizeLSTM: operator(
    'x w r b? lengths? h? c? p? wScale wZero rScale rZero',
    LSTM,
    (inputs, given) => {
      const [x, w, r, bias, lengths, h, c, peepholes, wScale, wZero, rScale, rZero] = inputs;
      const [backW, backR, backWZero, backRZero] = inputs.slice(12);
      const weights: [Weights, Weights] = [
        quantizedWeights([w, backW], wScale, [wZero, backWZero]),
        quantizedWeights([r, backR], rScale, [rZero, backRZero]),
      ];
      return lstm({ x, weights, bias, lengths, initial: [h, c] }, peepholes, given);
    },
    {
      outputs: 3,
      halved: ({ direction }) => (direction === 'bidirectional' ? [1, 2, 9, 11] : []),
      ...withMatricesAt([1, 9], [2, 11], [12, 14], [13, 15]),
    },
  ),
};
