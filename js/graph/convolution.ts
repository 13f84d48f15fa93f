// Convolutions in either layout, and in groups.
import * as tf from '@tensorflow/tfjs-core';
import { run } from '../tfjs/engine.js';
import { applyFusion, type Fusion, fusionOf } from './fusion.js';
import {
  channelsLast,
  inChannelsLast,
  type Padding,
  paddingOf,
  spatialAttribute,
} from './layout.js';
import { canSkipCore, type GraphNode, type GraphOp, type GraphOps, integersOf } from './node.js';

type Pair = [number, number];
type Triple = [number, number, number];

/** A kernel's attributes. */
interface Window<Steps = Pair> {
  strides: Steps;
  dilations: Steps;
  pad: Padding;
  dataFormat: 'NHWC' | 'NDHWC';
}

/** Convolves channels-last data. */
type Convolve = (x: tf.Tensor, filter: tf.Tensor, window: Window, fusion?: Fusion) => tf.Tensor;

function windowOf<Steps = Pair>(node: GraphNode, op: string, axes: 2 | 3): Window<Steps> {
  const filter = node.inputs[1];
  if (filter.rank !== axes + 2) {
    throw new Error(`${op}: the filter must have rank ${axes + 2}, not shape [${filter.shape}].`);
  }
  return {
    strides: spatialAttribute(node, op, 'strides', axes) as Steps,
    dilations: spatialAttribute(node, op, 'dilations', axes) as Steps,
    pad: paddingOf(node, op),
    dataFormat: axes === 2 ? 'NHWC' : 'NDHWC',
  };
}

/** A convolution as one kernel, plain or fused. */
function convolution(
  [plainKernel, fusedKernel]: [string, string],
  plain: typeof tf.conv2d,
  fused: typeof tf.fused.conv2d,
): Convolve {
  return (x, filter, window, fusion) => {
    const { strides, dilations, pad } = window;
    // An image without a batch axis is left to tfjs-core, which adds one.
    if (canSkipCore() && x.rank === 4) {
      if (!fusion) return run(plainKernel, { x, filter }, window);
      const { bias, preluActivationWeights, activation, leakyreluAlpha } = fusion;
      const inputs = { x, filter, bias, preluActivationWeights } as Record<string, tf.Tensor>;
      const attrs = { strides, dilations, pad, dataFormat: 'NHWC', activation, leakyreluAlpha };
      return run(fusedKernel, inputs, attrs);
    }
    const operands = { x: x as tf.Tensor4D, filter: filter as tf.Tensor4D };
    if (fusion) return fused({ ...operands, strides, dilations, pad, ...fusion });
    return plain(operands.x, operands.filter, strides, pad, 'NHWC', dilations);
  };
}

/**
 * The number of groups. A convolution is grouped if its filter has fewer input channels than the
 * data.
 */
function groupCount(op: string, channels: number, filter: tf.Tensor): number {
  const [inputs, outputs] = filter.shape.slice(-2);
  if (channels === inputs) return 1;
  const groups = channels / inputs;
  if (Number.isInteger(groups) && outputs % groups === 0) return groups;
  throw new Error(
    `${op}: a filter of shape [${filter.shape}] does not divide ${channels} channels into groups.`,
  );
}

function byGroup(
  groups: number,
  x: tf.Tensor,
  filter: tf.Tensor,
  convolve: (x: tf.Tensor, filter: tf.Tensor) => tf.Tensor,
): tf.Tensor {
  if (groups === 1) return convolve(x, filter);
  const filters = tf.split(filter, groups, -1);
  const parts = tf.split(x, groups, -1).map((part, group) => convolve(part, filters[group]));
  return tf.concat(parts, -1);
}

const channelsOf = (x: tf.Tensor): number => x.shape[x.rank - 1];

function conv2d(dense: Convolve, depthwise: Convolve, isFused: boolean): GraphOp {
  return (node, op) => {
    const [input, filter] = node.inputs;
    const window = windowOf(node, op, 2);
    const fusion = isFused ? fusionOf(node, op) : undefined;
    return inChannelsLast(node, input, (x) => {
      const groups = groupCount(op, channelsOf(x), filter);
      if (groups === 1) return dense(x, filter, window, fusion);
      const [height, width, inputs, outputs] = filter.shape;
      if (inputs === 1) {
        const perChannel = tf.reshape(filter, [height, width, groups, outputs / groups]);
        return depthwise(x, perChannel, window, fusion);
      }
      const result = byGroup(groups, x, filter, (part, weights) => dense(part, weights, window));
      return fusion ? applyFusion(result, fusion) : result;
    });
  };
}

function depthwiseConv2d(depthwise: Convolve, isFused: boolean): GraphOp {
  return (node, op) => {
    const [input, filter] = node.inputs;
    const window = windowOf(node, op, 2);
    const fusion = isFused ? fusionOf(node, op) : undefined;
    return inChannelsLast(node, input, (x) => depthwise(x, filter, window, fusion));
  };
}

const conv3d: GraphOp = (node, op) => {
  const [input, weights] = node.inputs;
  const window = windowOf<Triple>(node, op, 3);
  const { strides, dilations, pad } = window;
  const convolve = (x: tf.Tensor, filter: tf.Tensor) =>
    canSkipCore() && x.rank === 5
      ? run('Conv3D', { x, filter }, window)
      : tf.conv3d(
          x as tf.Tensor5D,
          filter as tf.Tensor5D,
          strides,
          pad as 'same' | 'valid',
          'NDHWC',
          dilations,
        );
  return inChannelsLast(node, input, (x) =>
    byGroup(groupCount(op, channelsOf(x), weights), x, weights, convolve),
  );
};

/** Puts zeros between a filter's taps, since core's transposed convolution takes no dilations. */
function dilated(filter: tf.Tensor, dilations: Pair): tf.Tensor {
  return dilations.reduce((taps, dilation, axis) => {
    if (dilation === 1) return taps;
    const count = taps.shape[axis];
    const zeroTap = count;
    const sources = Array.from({ length: (count - 1) * dilation + 1 }, (_, i) =>
      i % dilation === 0 ? i / dilation : zeroTap,
    );
    const oneMore = taps.shape.map((_, i): Pair => [0, i === axis ? 1 : 0]);
    return tf.gather(tf.pad(taps, oneMore), sources, axis);
  }, filter);
}

const conv2dBackpropInput: GraphOp = (node, op) => {
  const [sizes, weights, input] = node.inputs;
  const window = windowOf(node, op, 2);
  const given = integersOf(sizes);
  return inChannelsLast(node, input, (x) => {
    // TensorFlow also takes the height and width alone.
    const shape =
      given.length === 2
        ? [x.shape[0], ...given, weights.shape[2] as number]
        : channelsLast(node, given);
    const groups = groupCount(op, shape[shape.length - 1], weights);
    const inputShape = [...shape.slice(0, -1), weights.shape[2]] as [...Pair, ...Pair];
    return byGroup(groups, x, weights, (dy, filter) => {
      if (canSkipCore() && dy.rank === 4) {
        return run('Conv2DBackpropInput', { dy, filter }, { ...window, inputShape });
      }
      const taps = dilated(filter, window.dilations) as tf.Tensor4D;
      return tf.conv2dTranspose(dy as tf.Tensor4D, taps, inputShape, window.strides, window.pad);
    });
  });
};

export function convolutionOps(): GraphOps {
  const dense = convolution(['Conv2D', 'FusedConv2D'], tf.conv2d, tf.fused.conv2d);
  const depthwise = convolution(
    ['DepthwiseConv2dNative', 'FusedDepthwiseConv2D'],
    tf.depthwiseConv2d,
    // The function accepts explicit padding, though its declared type does not.
    tf.fused.depthwiseConv2d as typeof tf.fused.conv2d,
  );
  return {
    Conv2D: conv2d(dense, depthwise, false),
    _FusedConv2D: conv2d(dense, depthwise, true),
    DepthwiseConv2d: depthwiseConv2d(depthwise, false),
    DepthwiseConv2dNative: depthwiseConv2d(depthwise, false),
    FusedDepthwiseConv2dNative: depthwiseConv2d(depthwise, true),
    Conv2DBackpropInput: conv2dBackpropInput,
    Conv3D: conv3d,
  };
}
