// What the families of graph ops share.
import * as tf from '@tensorflow/tfjs-core';
import { BackendWasm } from '../backend.js';
import { isComplex } from '../dtypes.js';
import { isUnderTape, run } from '../tfjs/engine.js';
import { isConstantInput } from '../tfjs/graph_nodes.js';

/** A node as tfjs-converter passes it to a custom op. */
export interface GraphNode {
  /**
   * Control dependencies are appended to the op's own inputs, so the length is not the number of
   * operands.
   */
  inputs: tf.Tensor[];
  /** Text comes in lower case. An attribute that has its default value may be absent. */
  attrs: Record<string, unknown>;
}

/** It must not return one of its inputs, which the executor disposes. `op` is the name for errors. */
export type GraphOp = (node: GraphNode, op: string) => tf.Tensor | tf.Tensor[];
export type GraphOps = Record<string, GraphOp>;

export const isActive = (): boolean => tf.backend() instanceof BackendWasm;

/**
 * Whether an op may call a kernel directly instead of tfjs-core's function. Other backends rely on
 * that function's checks, and the gradient tape on the way that it splits a fused op.
 */
export const canSkipCore = (): boolean => isActive() && !isUnderTape();

/**
 * Reads a shape, axes or the like into JavaScript. Do not use it on values that depend on the
 * model's input.
 */
export const integersOf = (x: tf.Tensor): number[] => Array.from(x.dataSync());

/** The value of an input, if it is one real number that the model holds as a constant. */
export function constantOf(node: GraphNode, index: number): number | undefined {
  const x = node.inputs[index];
  const isReal = !isComplex(x.dtype) && x.dtype !== 'string';
  return isReal && x.size === 1 && isConstantInput(node, index) ? x.dataSync()[0] : undefined;
}

/** An op with one implementation for this backend, and one on tfjs-core's functions for the others. */
export const byBackend =
  (onThisBackend: GraphOp, onOthers: GraphOp): GraphOp =>
  (node, op) =>
    (isActive() ? onThisBackend : onOthers)(node, op);

/** Moves complex values as two real tensors, which any backend can do. */
export function byPlane(
  operands: tf.Tensor[],
  move: (...parts: tf.Tensor[]) => tf.Tensor,
): tf.Tensor {
  if (!isComplex(operands[0].dtype)) return move(...operands);
  const [real, imag] = [tf.real, tf.imag].map((part) => move(...operands.map((x) => part(x))));
  return tf.complex(real, imag);
}

/** As `tf.where`, which copies each operand to the full shape first. This backend needs no copy. */
export function select(condition: tf.Tensor, a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  if (canSkipCore()) return run('Select', { condition, t: a, e: b });
  return byPlane([a, b], (t, e) => tf.where(condition, t, e));
}

/** As `tf.fill`, without reading the value back. */
export function filled(shape: number[], value: tf.Tensor): tf.Tensor {
  const size = tf.util.sizeFromShape(shape);
  return byPlane([value], (part) => tf.reshape(tf.tile(tf.reshape(part, [1]), [size]), shape));
}
