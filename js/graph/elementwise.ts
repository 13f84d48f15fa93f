// Functions of each element.
import * as tf from '@tensorflow/tfjs-core';
import { angle, conj } from '../api/math.js';
import { runKernel } from '../api/operands.js';
import { complex } from '../api/tensors.js';
import { isBeyondCore } from '../tfjs/labels.js';
import { constantOf, type GraphOp, type GraphOps, orElsewhere } from './node.js';

/** The kernel that has the op's name. */
const unaryKernel: GraphOp = ({ inputs: [x] }, op) => runKernel(op, op, { x });

/** For a function that core refuses to apply to a complex or double tensor. */
function beyondCore(ofCore: (x: tf.Tensor) => tf.Tensor): GraphOp {
  return (node, op) => {
    const [x] = node.inputs;
    return isBeyondCore(x.dtype) ? unaryKernel(node, op) : ofCore(x);
  };
}

/** The converter reads only the first value of each bound. */
const clipByValue: GraphOp = (node) => {
  const [x, low, high] = node.inputs;
  const [least, most] = [constantOf(node, 1), constantOf(node, 2)];
  if (least !== undefined && most !== undefined && least < most)
    return tf.clipByValue(x, least, most);
  return tf.maximum(tf.minimum(x, high), low);
};

export const elementwiseOps = (): GraphOps => ({
  Complex: orElsewhere(
    ({ inputs: [real, imag] }) => complex(real, imag),
    ({ inputs: [real, imag] }) => tf.complex(real, imag),
  ),
  Conj: ({ inputs: [x] }) => conj(x),
  Angle: ({ inputs: [x] }) => angle(x),
  ClipByValue: clipByValue,
  Erfc: orElsewhere(unaryKernel, ({ inputs: [x] }) => tf.sub(1, tf.erf(x))),
  Ceil: beyondCore(tf.ceil),
  Floor: beyondCore(tf.floor),
  Erf: beyondCore(tf.erf),
  Log: beyondCore(tf.log),
  Sqrt: beyondCore(tf.sqrt),
  Rsqrt: beyondCore(tf.rsqrt),
  Sigmoid: beyondCore(tf.sigmoid),
  Sin: beyondCore(tf.sin),
  Cos: beyondCore(tf.cos),
  Tan: beyondCore(tf.tan),
  Cosh: beyondCore(tf.cosh),
  Tanh: beyondCore(tf.tanh),
});
