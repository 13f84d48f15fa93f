// Products of matrices, and their bands and diagonals.
import * as tf from '@tensorflow/tfjs-core';
import { einsum } from '../api/einsum.js';
import { isComplex, isDouble } from '../dtypes.js';
import { exactText } from '../tfjs/graph_nodes.js';
import { matrixDiag, matrixDiagPart, matrixSetDiag } from './diagonals.js';
import { type GraphOp, type GraphOps, isActive, select } from './node.js';

/** The converter takes the adjoint for a plain transpose. */
const batchMatMul: GraphOp = ({ inputs: [a, b], attrs }) => {
  const [adjointA, adjointB] = [attrs.adj_x === true, attrs.adj_y === true];
  const operand = (x: tf.Tensor, isAdjoint: boolean) =>
    isAdjoint && isComplex(x.dtype) ? tf.complex(tf.real(x), tf.neg(tf.imag(x))) : x;
  return tf.matMul(operand(a, adjointA), operand(b, adjointB), adjointA, adjointB);
};

const einsumOfNode: GraphOp = (node) => {
  const equation = exactText(node, 'equation');
  const operands = node.inputs.slice(0, equation.split(',').length);
  const hasEllipsisOrDiagonal = /\.|(\w)\w*\1/.test(equation);
  return (hasEllipsisOrDiagonal && isActive() ? einsum : tf.einsum)(equation, ...operands);
};

/** The converter reads `num_lower` for both bounds. A negative bound keeps its whole triangle. */
const matrixBandPart: GraphOp = ({ inputs: [x, lower, upper] }, op) => {
  if (x.rank < 2 || lower.size !== 1 || upper.size !== 1) {
    throw new Error(
      `${op}: it takes matrices and two numbers, not shapes [${x.shape}], [${lower.shape}] and [${upper.shape}].`,
    );
  }
  const [rows, columns] = x.shape.slice(-2).map((length) => tf.range(0, length, 1, 'int32'));
  const above = tf.sub(columns, tf.expandDims(rows, 1));
  const isWithin = (distance: tf.Tensor, bound: tf.Tensor) =>
    tf.logicalOr(tf.less(bound, 0), tf.lessEqual(distance, bound));
  const inBand = tf.logicalAnd(isWithin(tf.neg(above), lower), isWithin(above, upper));
  return select(inBand, x, tf.zeros([], isDouble(x.dtype) ? 'float32' : x.dtype));
};

export const matrixOps = (): GraphOps => ({
  BatchMatMul: batchMatMul,
  BatchMatMulV2: batchMatMul,
  BatchMatMulV3: batchMatMul,
  Einsum: einsumOfNode,
  MatrixBandPart: matrixBandPart,
  MatrixDiagV3: matrixDiag,
  MatrixDiagPartV3: matrixDiagPart,
  MatrixSetDiagV3: matrixSetDiag,
});
