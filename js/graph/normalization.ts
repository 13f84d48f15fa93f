// Shifting and scaling each channel, in either layout.
import * as tf from '@tensorflow/tfjs-core';
import { channelsLast, inChannelsLast, isChannelsFirst } from './layout.js';
import type { GraphOp, GraphOps } from './node.js';

const biasAdd: GraphOp = (node) => {
  const [x, bias] = node.inputs;
  if (!isChannelsFirst(node)) return tf.add(x, bias);
  return tf.add(x, tf.reshape(bias, [bias.size, ...x.shape.slice(2).fill(1)]));
};

/** With `is_training` it uses the batch's own statistics. Keras 2 exports layer normalisation so. */
const fusedBatchNorm: GraphOp = (node) => {
  const [x, scale, offset, oldMean, oldVariance] = node.inputs;
  const {
    epsilon = 1e-4,
    exponential_avg_factor: rate = 1,
    is_training: isTraining = oldMean.size === 0,
  } = node.attrs as { epsilon?: number; exponential_avg_factor?: number; is_training?: boolean };
  const normalized = (mean: tf.Tensor, variance: tf.Tensor) =>
    inChannelsLast(node, x, (data) => tf.batchNorm(data, mean, variance, offset, scale, epsilon));
  if (!isTraining) return normalized(oldMean, oldVariance);

  const { mean, variance } = tf.moments(x, channelsLast(node, [...x.shape.keys()]).slice(0, -1));
  const count = x.size / mean.size;
  const unbiased = tf.mul(variance, count / Math.max(count - 1, 1));
  const running = (old: tf.Tensor, current: tf.Tensor) =>
    rate === 1 ? current : tf.add(tf.mul(old, 1 - rate), tf.mul(current, rate));
  return [normalized(mean, variance), running(oldMean, mean), running(oldVariance, unbiased)];
};

export const normalizationOps = (): GraphOps => ({
  BiasAdd: biasAdd,
  FusedBatchNorm: fusedBatchNorm,
  FusedBatchNormV2: fusedBatchNorm,
  FusedBatchNormV3: fusedBatchNorm,
});
