// Ops that only move values.
import * as tf from '@tensorflow/tfjs-core';
import { conj } from '../api/math.js';
import { run } from '../tfjs/engine.js';
import {
  byPlane,
  constantOf,
  type GraphOp,
  type GraphOps,
  integersOf,
  isActive,
  select,
} from './node.js';

/** What `tf.signal.fftshift` exports. */
const roll: GraphOp = ({ inputs: [x, shifts, axes] }) => {
  const amounts = integersOf(shifts);
  return integersOf(axes).reduce((rolled, axis, i) => {
    const extent = x.shape.at(axis) as number;
    const wrapped = ((amounts[i] % extent) + extent) % extent;
    if (!wrapped) return rolled;
    return tf.concat(tf.split(rolled, [extent - wrapped, wrapped], axis).reverse(), axis);
  }, tf.clone(x));
};

/** The converter reads the value as one real number. */
const padV2: GraphOp = (node) => {
  const [x, amounts, value] = node.inputs;
  const paddings = amounts.arraySync() as [number, number][];
  const constant = constantOf(node, 2);
  if (constant !== undefined) return tf.pad(x, paddings, constant);
  const isInside = tf.pad(tf.ones(x.shape, 'bool'), paddings);
  const padded = byPlane([x], (part) => tf.pad(part, paddings));
  return select(isInside, padded, tf.reshape(value, []));
};

/** Unlike SelectV2's, a condition that is a vector chooses along the first axis. */
const selectV1: GraphOp = ({ inputs: [condition, a, b] }) => {
  if (condition.rank !== 1 || a.rank < 2) return select(condition, a, b);
  return select(tf.reshape(condition, [condition.size, ...a.shape.slice(1).fill(1)]), a, b);
};

/** Core's function takes only float32. */
const depthToSpace: GraphOp = ({ inputs: [x], attrs }) => {
  const blockSize = attrs.block_size as number;
  const dataFormat = String(attrs.data_format ?? 'nhwc').toUpperCase() as 'NHWC' | 'NCHW';
  if (isActive()) return run('DepthToSpace', { x }, { blockSize, dataFormat });
  return tf.depthToSpace(x as tf.Tensor4D, blockSize, dataFormat);
};

export const movementOps = (): GraphOps => ({
  ConjugateTranspose: ({ inputs: [x, perm] }) => conj(tf.transpose(x, integersOf(perm))),
  DepthToSpace: depthToSpace,
  PadV2: padV2,
  Roll: roll,
  Select: selectV1,
});
