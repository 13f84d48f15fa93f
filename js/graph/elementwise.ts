// Functions of each element.
import * as tf from '@tensorflow/tfjs-core';
import { angle, conj } from '../api/math.js';
import { runKernel } from '../api/operands.js';
import { complex } from '../api/tensors.js';
import { isComplexOrDouble } from '../tfjs/labels.js';
import { byBackend, constantOf, type GraphOp, type GraphOps } from './node.js';

/** The kernel that has the op's name. */
const unaryKernel: GraphOp = ({ inputs: [x] }, op) => runKernel(op, op, { x });

/** For a function that core refuses to apply to a complex or double tensor. */
function forAnyDType(ofCore: (x: tf.Tensor) => tf.Tensor): GraphOp {
  return (node, op) => {
    const [x] = node.inputs;
    return isComplexOrDouble(x.dtype) ? unaryKernel(node, op) : ofCore(x);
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
  Complex: byBackend(
    ({ inputs: [real, imag] }) => complex(real, imag),
    ({ inputs: [real, imag] }) => tf.complex(real, imag),
  ),
  Conj: ({ inputs: [x] }) => conj(x),
  Angle: ({ inputs: [x] }) => angle(x),
  ClipByValue: clipByValue,
  Erfc: byBackend(unaryKernel, ({ inputs: [x] }) => tf.sub(1, tf.erf(x))),
  Ceil: forAnyDType(tf.ceil),
  Floor: forAnyDType(tf.floor),
  Erf: forAnyDType(tf.erf),
  Log: forAnyDType(tf.log),
  Sqrt: forAnyDType(tf.sqrt),
  Rsqrt: forAnyDType(tf.rsqrt),
  Sigmoid: forAnyDType(tf.sigmoid),
  Sin: forAnyDType(tf.sin),
  Cos: forAnyDType(tf.cos),
  Tan: forAnyDType(tf.tan),
  Cosh: forAnyDType(tf.cosh),
  Tanh: forAnyDType(tf.tanh),
});
