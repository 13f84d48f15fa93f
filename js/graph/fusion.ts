// The bias and activation that graph optimisers fold into a convolution.
import * as tf from '@tensorflow/tfjs-core';
import { channelsLast, isChannelsFirst } from './layout.js';
import type { GraphNode } from './node.js';

type Activation = tf.fused.Activation;

/** The members are named as the options of tfjs-core's fused ops, and are for channels-last data. */
export interface Fusion {
  bias?: tf.Tensor;
  activation: Activation;
  preluActivationWeights?: tf.Tensor;
  leakyreluAlpha: number;
}

const ACTIVATIONS = ['linear', 'relu', 'relu6', 'elu', 'sigmoid', 'prelu', 'leakyrelu'];

/**
 * PReLU's slopes are one for each channel if they have rank 1. Otherwise they are in the node's
 * layout.
 */
function slopesInChannelsLast(node: GraphNode, slopes: tf.Tensor): tf.Tensor {
  if (!isChannelsFirst(node) || slopes.rank < 2) return slopes;
  const shape = [1, 1, ...slopes.shape].slice(-4);
  const moved = tf.transpose(tf.reshape(slopes, shape), channelsLast(node, [0, 1, 2, 3]));
  return shape[0] === 1 ? tf.squeeze(moved, [0]) : moved;
}

/** `fused_ops` is BiasAdd, or NoOp in its place, and then an activation. Either may be absent. */
export function fusionOf(node: GraphNode, op: string): Fusion {
  const { inputs, attrs } = node;
  const names = (attrs.fused_ops as string[] | undefined) ?? [];
  const hasBias = names[0] === 'biasadd';
  const rest = hasBias || names[0] === 'noop' ? names.slice(1) : names;
  const activation = rest[0] ?? 'linear';
  if (rest.length > 1 || !ACTIVATIONS.includes(activation)) {
    throw new Error(
      `${op}: fused_ops [${names}] must be a bias and one of ${ACTIVATIONS.join(', ')}.`,
    );
  }
  const hasSlopes = activation === 'prelu';
  const count = Number(hasBias) + Number(hasSlopes);
  if ((attrs.num_args ?? count) !== count || inputs.length < 2 + count) {
    throw new Error(`${op}: fused_ops [${names}] takes ${count} inputs after the filter.`);
  }
  return {
    bias: hasBias ? inputs[2] : undefined,
    activation: activation as Activation,
    preluActivationWeights: hasSlopes ? slopesInChannelsLast(node, inputs[1 + count]) : undefined,
    leakyreluAlpha: (attrs.leakyrelu_alpha as number | undefined) ?? 0.2,
  };
}

/**
 * Applies the bias and activation as separate ops, for a grouped convolution that ran as several
 * kernels.
 */
export function applyFusion(x: tf.Tensor, fusion: Fusion): tf.Tensor {
  const { bias, activation, preluActivationWeights, leakyreluAlpha } = fusion;
  const biased = bias ? tf.add(x, bias) : x;
  return tf.backend_util.applyActivation(
    biased,
    activation,
    preluActivationWeights,
    leakyreluAlpha,
  );
}
