// New tensors. The converter reads a fill value as one real number.
import * as tf from '@tensorflow/tfjs-core';
import { constantOf, filled, type GraphOp, type GraphOps, integersOf, select } from './node.js';

const fill: GraphOp = (node) => {
  const [dims, value] = node.inputs;
  const constant = constantOf(node, 1);
  const shape = integersOf(dims);
  return constant === undefined ? filled(shape, value) : tf.fill(shape, constant, value.dtype);
};

/** The converter ignores `axis`. */
const oneHot: GraphOp = (node, op) => {
  const [indices, depths, on, off] = node.inputs;
  const [depth] = integersOf(depths);
  const given = (node.attrs.axis as number | undefined) ?? -1;
  const axis = given === -1 ? indices.rank : given;
  if (depth < 0 || axis < 0 || axis > indices.rank) {
    throw new Error(
      `${op}: depth ${depth} and axis ${given} do not suit indices of shape [${indices.shape}].`,
    );
  }
  const shape = [depth, ...indices.shape.slice(axis).fill(1)];
  const classes = tf.reshape(tf.range(0, depth, 1, 'int32'), shape);
  return select(tf.equal(tf.expandDims(indices, axis), classes), on, off);
};

/** The converter would give the shapes as float32. */
const shapeN: GraphOp = ({ inputs, attrs }) =>
  inputs.slice(0, attrs.N as number).map(({ shape }) => tf.tensor1d(shape, 'int32'));

export const creationOps = (): GraphOps => ({
  Fill: fill,
  OneHot: oneHot,
  ShapeN: shapeN,
});
