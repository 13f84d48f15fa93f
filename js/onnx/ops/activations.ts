import type { Tensor } from '@tensorflow/tfjs-core';
import { less, lessEqual, where } from '../../api/logic.js';
import { abs, add, div, erf, mul, sigmoid, tanh } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { commonTypeOf, elementwise } from '../broadcast.js';
import { refuse } from '../errors.js';
import { choice, float, type Operators, operator } from '../operator.js';

export type Activate = (x: Tensor) => Tensor;

interface Activation {
  /** By name, with their defaults. */
  parameters: Record<string, number>;
  apply(x: Tensor, ...parameters: number[]): Tensor;
}

const plain = (apply: Activate): Activation => ({ parameters: {}, apply });

const clip = (x: Tensor, clipValueMin: number, clipValueMax: number) =>
  run('ClipByValue', { x }, { clipValueMin, clipValueMax });

const scaled = (x: Tensor, factor: number) => (factor === 1 ? x : mul(x, factor));

const softplus: Activate = (x) => run('Softplus', { x });

const elu = (x: Tensor, alpha: number) => {
  const y = run('Elu', { x });
  return alpha === 1 ? y : run('LeakyRelu', { x: y }, { alpha });
};

const hardSigmoid = (x: Tensor, alpha: number, beta: number) =>
  clip(add(mul(x, alpha), beta), 0, 1);

export const swish = (x: Tensor, alpha: number) => mul(x, sigmoid(scaled(x, alpha)));

export const gelu: Activate = (x) => mul(x, add(mul(erf(mul(x, Math.SQRT1_2)), 0.5), 0.5));

/** (1 + tanh(u)) / 2 is the sigmoid of 2u. */
export function geluByTanh(x: Tensor): Tensor {
  const gain = 2 * Math.sqrt(2 / Math.PI);
  return mul(x, sigmoid(mul(x, add(mul(mul(x, x), 0.044715 * gain), gain))));
}

/** Those that are operators, and that recurrent and fused layers can also name. */
const STANDARD: Record<string, Activation> = {
  Relu: plain((x) => run('Relu', { x })),
  Sigmoid: plain(sigmoid),
  Tanh: plain(tanh),
  Softplus: plain(softplus),
  Softsign: plain((x) => div(x, add(abs(x), 1))),
  HardSwish: plain((x) => mul(x, hardSigmoid(x, 1 / 6, 0.5))),
  Mish: plain((x) => mul(x, tanh(softplus(x)))),
  Swish: { parameters: { alpha: 1 }, apply: swish },
  Elu: { parameters: { alpha: 1 }, apply: elu },
  HardSigmoid: { parameters: { alpha: 0.2, beta: 0.5 }, apply: hardSigmoid },
  LeakyRelu: {
    parameters: { alpha: 0.01 },
    apply: (x, alpha) => run('LeakyRelu', { x }, { alpha }),
  },
  ThresholdedRelu: { parameters: { alpha: 1 }, apply: (x, alpha) => where(less(alpha, x), x, 0) },
  Selu: {
    parameters: { alpha: 1.6732632423543772, gamma: 1.0507009873554805 },
    apply: (x, alpha, gamma) => mul(elu(x, alpha), gamma),
  },
  Celu: {
    parameters: { alpha: 1 },
    apply: (x, alpha) => where(lessEqual(0, x), x, mul(run('Expm1', { x: div(x, alpha) }), alpha)),
  },
};

/** ONNX gives these no defaults. */
const ONLY_IN_LAYERS: Record<string, Activation> = {
  Affine: { parameters: { alpha: NaN, beta: NaN }, apply: (x, a, b) => add(mul(x, a), b) },
  ScaledTanh: {
    parameters: { alpha: NaN, beta: NaN },
    apply: (x, a, b) => mul(tanh(mul(x, b)), a),
  },
  Clip: { parameters: { min: NaN, max: NaN }, apply: clip },
};

const BY_NAME = new Map(
  Object.entries({ ...STANDARD, ...ONLY_IN_LAYERS }).map(([name, each]) => [
    name.toLowerCase(),
    each,
  ]),
);

export function checkActivation(name: string): string {
  return BY_NAME.has(name.toLowerCase())
    ? name
    : refuse(`the activation '${name}' is not supported`);
}

/** `parameterAt` gives the activation's first or second parameter, if the layer has it. */
export function activationNamed(
  name: string,
  parameterAt: (at: number) => number | undefined,
): Activate {
  const { parameters, apply } = BY_NAME.get(name.toLowerCase()) as Activation;
  const values = Object.values(parameters).map((fallback, at) => parameterAt(at) ?? fallback);
  if (values.some(Number.isNaN)) refuse(`the activation '${name}' lacks a parameter`);
  return (x) => apply(x, ...values);
}

function operatorOf({ parameters, apply }: Activation) {
  const attributes = Object.entries(parameters).map(
    ([name, value]) => [name, float(value)] as const,
  );
  return operator('x', Object.fromEntries(attributes), ([x], given) =>
    x.like(apply(x.held(), ...Object.values(given))),
  );
}

export const ACTIVATIONS: Operators = {
  ...Object.fromEntries(Object.entries(STANDARD).map(([name, each]) => [name, operatorOf(each)])),
  Gelu: operator('x', { approximate: choice('none', 'tanh') }, ([x], { approximate }) =>
    elementwise([x], approximate === 'tanh' ? geluByTanh : gelu),
  ),
  PRelu: operator('x slope', {}, (inputs) =>
    elementwise(inputs, (x, alpha) => run('Prelu', { x, alpha }), commonTypeOf(inputs)),
  ),
};
