// Pooling in either layout.
import * as tf from '@tensorflow/tfjs-core';
import { channelsLast, inChannelsLast, paddingOf, spatialAttribute } from './layout.js';
import type { GraphOp, GraphOps } from './node.js';

function pooling<Data, Steps, Pad>(
  axes: number,
  pool: (x: Data, size: Steps, strides: Steps, pad: Pad) => tf.Tensor,
): GraphOp {
  return (node, op) => {
    const size = spatialAttribute(node, op, 'ksize', axes) as Steps;
    const strides = spatialAttribute(node, op, 'strides', axes) as Steps;
    const pad = paddingOf(node, op) as Pad;
    return inChannelsLast(node, node.inputs[0], (x) => pool(x as Data, size, strides, pad));
  };
}

/** TensorFlow's MaxPool can pool across channels instead of space, but not across both. */
const maxPool: GraphOp = (node, op) => {
  const { ksize = [], strides } = node.attrs as { ksize?: number[]; strides?: number[] };
  const [batch, height, width, depth = 1] = channelsLast(node, ksize);
  if (depth === 1) return pooling(2, tf.maxPool)(node, op);
  return inChannelsLast(node, node.inputs[0], (x) => {
    const runs = x.shape[x.rank - 1] / depth;
    if (batch * height * width !== 1 || `${strides}` !== `${ksize}` || !Number.isInteger(runs)) {
      throw new Error(
        `${op}: ksize [${ksize}] spans channels, so it must divide them, span nothing else, and equal the strides.`,
      );
    }
    return tf.max(tf.reshape(x, [...x.shape.slice(0, -1), runs, depth]), -1);
  });
};

export const poolingOps = (): GraphOps => ({
  MaxPool: maxPool,
  AvgPool: pooling(2, tf.avgPool),
  MaxPool3D: pooling(3, tf.maxPool3d),
  AvgPool3D: pooling(3, tf.avgPool3d),
});
