// The converter reads strides, windows and paddings in NHWC order, whatever a node's data_format.
// Here attributes and tensors are both brought to that order, which every backend takes.
import * as tf from '@tensorflow/tfjs-core';
import type { GraphNode } from './node.js';

export type Padding = 'same' | 'valid' | tf.backend_util.ExplicitPadding;

export const isChannelsFirst = ({ attrs }: GraphNode): boolean =>
  attrs.data_format === 'nchw' || attrs.data_format === 'ncdhw';

/** Reorders a list that has an entry for each axis of the node's data. */
export const channelsLast = <T>(node: GraphNode, list: T[]): T[] =>
  isChannelsFirst(node) ? [list[0], ...list.slice(2), list[1]] : list;

/** Applies a function of channels-last tensors to a tensor in the node's layout. */
export function inChannelsLast(
  node: GraphNode,
  x: tf.Tensor,
  apply: (x: tf.Tensor) => tf.Tensor,
): tf.Tensor {
  if (!isChannelsFirst(node)) return apply(x);
  const order = channelsLast(node, [...x.shape.keys()]);
  const result = apply(tf.transpose(x, order));
  return tf.transpose(result, tf.backend_util.getUndoAxesPermutation(order));
}

/** The entries of `strides`, `dilations` or `ksize` for the spatial axes. */
export function spatialAttribute(
  node: GraphNode,
  op: string,
  name: string,
  axes: number,
): number[] {
  const given = node.attrs[name] as number[] | undefined;
  if (!given && name === 'dilations') return new Array(axes).fill(1);
  const list = channelsLast(node, given ?? []);
  if (list.length !== axes + 2 || list[0] !== 1 || list[axes + 1] !== 1) {
    throw new Error(
      `${op}: ${name} [${given}] must have ${axes + 2} entries, with 1 for the batch and the channels.`,
    );
  }
  return list.slice(1, -1);
}

export function paddingOf(node: GraphNode, op: string): Padding {
  const { padding } = node.attrs;
  if (padding === 'same' || padding === 'valid') return padding;
  const amounts = node.attrs.explicit_paddings as number[] | undefined;
  if (padding !== 'explicit' || amounts?.length !== 8) {
    throw new Error(`${op}: padding must be SAME, VALID, or EXPLICIT with 8 explicit_paddings.`);
  }
  const pairs = channelsLast(
    node,
    [0, 2, 4, 6].map((i) => amounts.slice(i, i + 2)),
  );
  if ([...pairs[0], ...pairs[3]].some((amount) => amount !== 0)) {
    throw new Error(
      `${op}: explicit_paddings [${amounts}] must be 0 for the batch and the channels.`,
    );
  }
  return pairs as Padding;
}
