import { backend_util, logSoftmax, reshape } from '@tensorflow/tfjs-core';
import { add, mul, neg, rsqrt, square, sub } from '../api/math.js';
import { run } from '../tfjs/engine.js';
import { widened } from './arithmetic.js';
import { sum, sumTo } from './broadcast.js';
import type { Rule, Rules } from './rule.js';

const softmax: Rule<{ dim: number }> = ({ attrs, y, dy }) => ({
  logits: () => mul(y, sub(dy, sum(mul(dy, y), [attrs.dim]))),
});

/** This formula also holds for labels that do not add up to 1. */
const softmaxCrossEntropy: Rule = ({ inputs, y, dy }) => {
  const [labels, logits] = [inputs.labels, inputs.logits].map((x) => widened(x, y));
  const weights = reshape(dy, [...dy.shape, 1]);
  const probabilities = () => run('Softmax', { logits }, { dim: logits.rank - 1 });
  return {
    labels: () => mul(weights, neg(logSoftmax(logits))),
    logits: () => mul(weights, sub(mul(probabilities(), sum(labels, [-1])), labels)),
  };
};

const batchNorm: Rule<{ varianceEpsilon?: number }> = ({ inputs, attrs, dy }) => {
  const { x, mean, variance, scale, offset } = inputs;
  const inverseDeviation = rsqrt(add(widened(variance, dy), attrs.varianceEpsilon ?? 0.001));
  const gain = scale ? mul(inverseDeviation, scale) : inverseDeviation;
  // The sums come first, so that the rest of each formula works on small tensors.
  const small = backend_util.assertAndGetBroadcastShape(mean.shape, gain.shape);
  const centred = () => sumTo(mul(dy, sub(widened(x, dy), mean)), small);
  return {
    x: () => sumTo(mul(dy, gain), x.shape),
    mean: () => sumTo(neg(mul(sumTo(dy, small), gain)), mean.shape),
    variance: () =>
      sumTo(mul(centred(), mul(mul(-0.5, gain), square(inverseDeviation))), variance.shape),
    scale: () => sumTo(mul(centred(), inverseDeviation), scale.shape),
    offset: () => sumTo(dy, offset.shape),
  };
};

const localResponseNorm: Rule = ({ inputs: { x }, attrs, y, dy }) => ({
  x: () => run('LRNGrad', { x, y, dy }, attrs),
});

export const NORMALIZATION: Rules = {
  Softmax: softmax,
  SoftmaxCrossEntropy: softmaxCrossEntropy,
  FusedBatchNorm: batchNorm,
  LRN: localResponseNorm,
};
