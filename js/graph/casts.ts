// Casts to TensorFlow's dtypes, and the ops that precision.ts adds to a graph.
import * as tf from '@tensorflow/tfjs-core';
import { less } from '../api/logic.js';
import { sub } from '../api/math.js';
import { cast } from '../api/tensors.js';
import { exactDtype, exactText, nameOf } from '../tfjs/graph_nodes.js';
import { type GraphNode, type GraphOp, type GraphOps, isActive, select } from './node.js';
import { DOUBLES, dtypeName, NARROW_INTEGERS, WIDE_INTEGERS } from './topology.js';

/**
 * The casts that precision.ts adds have their own op name, in case the program registers its own
 * `Cast`.
 */
export const CAST = 'ArgandCast';
export const CHECK_INTEGERS = 'ArgandCheckIntegers';
export const REFUSE = 'ArgandRefuse';

/** `tf.cast` refuses doubles, so this backend uses its own `cast`. */
const castTo = (x: tf.Tensor, dtype: tf.DataType): tf.Tensor =>
  isActive() && x.dtype !== 'string' ? cast(x, dtype) : tf.cast(x, dtype);

/** The name that the node has in the model's file. */
const originalName = (node: GraphNode) => nameOf(node).split('#')[0];

/**
 * Returns `integers`, after checking that they equal `exact` without its fraction, and that none is
 * negative if `dtype` is unsigned.
 */
function requireHeld(
  integers: tf.Tensor,
  exact: tf.Tensor,
  { node, op, dtype }: { node: GraphNode; op: string; dtype: string },
): tf.Tensor {
  if (!isActive()) return tf.clone(integers);
  let isHeld = less(tf.abs(sub(cast(exact, 'float64'), integers)), 1);
  if (!WIDE_INTEGERS[dtype]?.isSigned) isHeld = tf.logicalAnd(isHeld, less(-1, integers));
  const areAllHeld = tf.all(isHeld);
  try {
    // The check is a gather from a list of one zero, which throws at index 1. Unlike reading the
    // flag into JavaScript, that can be part of a compiled program.
    const index = cast(tf.logicalNot(areAllHeld), 'int32');
    return tf.add(integers, tf.gather(tf.zeros([1], 'int32'), index));
  } catch (error) {
    if (areAllHeld.dataSync()[0]) throw error;
    throw new Error(
      `${op}: the node '${originalName(node)}' has a ${dtype} value that int32, in which tfjs holds it, cannot hold.`,
    );
  }
}

/** To the nearest value of half precision, with ties to even. */
function roundToHalf(x: tf.Tensor): tf.Tensor {
  const [leastNormal, largest] = [2 ** -14, 65504];
  // Finds the leading power of two of a float32, as in Rump, "Ultimately fast accurate summation"
  // (2009).
  const spread = tf.mul(tf.clipByValue(tf.abs(x), leastNormal, largest), 2 ** 23 + 1);
  const leadingBit = tf.sub(spread, tf.mul(spread, 1 - 2 ** -24));
  const step = tf.mul(leadingBit, 2 ** -10);
  const rounded = tf.mul(tf.round(tf.div(x, step)), step);
  return select(tf.greater(tf.abs(rounded), largest), tf.mul(rounded, Infinity), rounded);
}

/** A cast to an integer drops the fraction. One to 8 or 16 bits then wraps around. */
const castOp: GraphOp = (node, op) => {
  const [x] = node.inputs;
  const dtype = dtypeName(exactDtype(node, 'DstT'));
  const [narrow, wide, double] = [NARROW_INTEGERS[dtype], WIDE_INTEGERS[dtype], DOUBLES[dtype]];
  if (narrow) {
    const [least, count] = [narrow.least, narrow.count].map((n) => tf.scalar(n, 'int32'));
    return tf.add(tf.mod(tf.sub(castTo(x, 'int32'), least), count), least);
  }
  if (wide) {
    const integers = castTo(x, 'int32');
    const isSurelyHeld = x.dtype === 'bool' || (x.dtype === 'int32' && wide.isSigned);
    return isSurelyHeld ? integers : requireHeld(integers, x, { node, op, dtype });
  }
  if (double && isActive()) return cast(x, double);
  if (dtype === 'DT_HALF') return roundToHalf(castTo(x, 'float32'));
  if (!node.attrs.DstT)
    throw new Error(`${op}: the node '${nameOf(node)}' casts to ${dtype}, which tfjs lacks.`);
  return castTo(x, node.attrs.DstT as tf.DataType);
};

const originOf = (node: GraphNode) => ({
  node,
  op: exactText(node, 'original_op'),
  dtype: dtypeName(exactDtype(node, 'dtype')),
});

const refuse: GraphOp = (node) => {
  const { op, dtype } = originOf(node);
  throw new Error(`${op}: the node '${nameOf(node)}' cannot be computed in ${dtype}.`);
};

export const castOps = (): GraphOps => ({
  Cast: castOp,
  [CAST]: (node) => castOp(node, 'Cast'),
  [CHECK_INTEGERS]: (node) => requireHeld(node.inputs[0], node.inputs[1], originOf(node)),
  [REFUSE]: refuse,
});
