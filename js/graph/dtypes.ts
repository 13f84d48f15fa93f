// Arithmetic that TensorFlow rounds in another way than tfjs.
import * as tf from '@tensorflow/tfjs-core';
import { div } from '../api/math.js';
import { cast } from '../api/tensors.js';
import { type GraphOp, type GraphOps, integersOf, isActive, select } from './node.js';

/** TensorFlow rounds a quotient of integers towards zero, but tfjs-core rounds it down. */
function divide(a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  if (a.dtype !== 'int32' || b.dtype !== 'int32') return tf.div(a, b);
  const isNegative = tf.logicalXor(tf.less(a, 0), tf.less(b, 0));
  const wasRoundedAway = tf.logicalAnd(isNegative, tf.notEqual(tf.mod(a, b), 0));
  return tf.add(tf.floorDiv(a, b), tf.cast(wasRoundedAway, 'int32'));
}

/** The remainder has the sign of `a`. The converter computes FloorMod, which has that of `b`. */
const mod: GraphOp = ({ inputs: [a, b] }) => {
  if (a.dtype === 'int32') return tf.sub(a, tf.mul(divide(a, b), b));
  const magnitude = tf.mod(tf.abs(a), tf.abs(b));
  return select(tf.less(a, tf.zerosLike(a)), tf.neg(magnitude), magnitude);
};

/** A mean of integers is an integer. TensorFlow sums them in 64 bits. */
const mean: GraphOp = ({ inputs: [x, indices], attrs }) => {
  const [axes, keepDims] = [integersOf(indices), attrs.keep_dims === true];
  if (x.dtype !== 'int32') return tf.mean(x, axes, keepDims);
  const sum = tf.sum(isActive() ? cast(x, 'float64') : x, axes, keepDims);
  const count = tf.scalar(x.size / sum.size || 1, 'int32');
  return isActive() ? cast(div(sum, count), 'int32') : divide(sum, count);
};

/** Rounds halves up. As in TensorFlow's FakeQuant ops, the gradient passes straight through. */
function roundStraightThrough(x: tf.Tensor): tf.Tensor {
  const round = tf.customGrad((input) => ({
    value: tf.floor(tf.add(input as tf.Tensor, 0.5)),
    gradFunc: (dy) => tf.clone(dy),
  }));
  return round(x);
}

/**
 * Rounds to evenly spaced levels, shifted so that 0 is one of them. The converter's version returns
 * its input unchanged.
 */
const fakeQuantWithMinMaxVars: GraphOp = ({ inputs: [x, min, max], attrs }) => {
  const bits = (attrs.num_bits as number | undefined) ?? 8;
  const steps = 2 ** bits - (attrs.narrow_range ? 2 : 1);
  const range = tf.sub(max, min);
  const [step, perStep] = [tf.div(range, steps), tf.divNoNan(steps, range)];
  const belowZero = tf.clipByValue(roundStraightThrough(tf.divNoNan(tf.neg(min), step)), 0, steps);
  const level = tf.clipByValue(tf.mul(tf.add(x, tf.mul(belowZero, step)), perStep), 0, steps);
  return tf.mul(tf.sub(roundStraightThrough(level), belowZero), step);
};

export const dtypeOps = (): GraphOps => ({
  Div: ({ inputs: [a, b] }) => divide(a, b),
  FakeQuantWithMinMaxVars: fakeQuantWithMinMaxVars,
  Mean: mean,
  Mod: mod,
});
