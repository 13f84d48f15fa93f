// Between matrices and their packed diagonals. Diagonal d has the elements with column - row = d.
// A band is packed from its highest diagonal down, in rows as long as its longest one.
import * as tf from '@tensorflow/tfjs-core';
import { byPlane, filled, type GraphNode, type GraphOp, integersOf } from './node.js';

interface Band {
  low: number;
  high: number;
}

interface Packing {
  /** One diagonal is a vector, and several are a matrix. */
  shape: number[];
  /** Visits each element of the band, with its offsets in a matrix and in its packed diagonals. */
  forEach(visit: (inMatrix: number, inPacked: number) => void): void;
}

function bandOf(k: tf.Tensor, op: string): Band {
  const bounds = integersOf(k);
  const [low, high = low] = bounds;
  if (bounds.length > 2 || !(low <= high)) {
    throw new Error(`${op}: k [${bounds}] must be one diagonal, or the lowest and the highest.`);
  }
  return { low, high };
}

function packingOf(
  node: GraphNode,
  op: string,
  { low, high }: Band,
  [rows, columns]: number[],
): Packing {
  if ([low, high].some((d) => d !== 0 && (d <= -rows || d >= columns))) {
    throw new Error(
      `${op}: the diagonals ${low} to ${high} are not all in a ${rows} x ${columns} matrix.`,
    );
  }
  const align = String(node.attrs.align ?? 'right_left');
  const sides = /^(left|right)_(left|right)$/.exec(align);
  if (!sides) throw new Error(`${op}: align must be like RIGHT_LEFT, not ${align}.`);
  const [, superdiagonals, subdiagonals] = sides;
  const longest = Math.min(rows + Math.min(high, 0), columns - Math.max(low, 0));
  return {
    shape: low === high ? [longest] : [high - low + 1, longest],
    forEach(visit) {
      for (let d = low; d <= high; d++) {
        const [row, column] = [Math.max(-d, 0), Math.max(d, 0)];
        const length = Math.min(rows - row, columns - column);
        const side = d > 0 ? superdiagonals : subdiagonals;
        const start = (high - d) * longest + (side === 'right' ? longest - length : 0);
        for (let i = 0; i < length; i++) visit((row + i) * columns + column + i, start + i);
      }
    },
  };
}

function matrixShapeOf(x: tf.Tensor, op: string): number[] {
  if (x.rank < 2) throw new Error(`${op}: it takes matrices, not shape [${x.shape}].`);
  return x.shape.slice(-2);
}

function requirePacked(diagonals: tf.Tensor, op: string, shape: number[]): void {
  if (tf.util.arraysEqual(diagonals.shape, shape)) return;
  throw new Error(`${op}: the diagonals must have shape [${shape}], not [${diagonals.shape}].`);
}

/** For each index of `batch`, lays the values of two tensors end to end, and gathers from those. */
function gatherFromBoth(
  operands: tf.Tensor[],
  batch: number[],
  offsets: Int32Array,
  shape: number[],
): tf.Tensor {
  const count = tf.util.sizeFromShape(batch);
  const indices = tf.tensor1d(offsets, 'int32');
  return byPlane(operands, (...parts) => {
    if (count * offsets.length === 0) return tf.zeros([...batch, ...shape], parts[0].dtype);
    const rows = parts.map((part) => tf.reshape(part, [count, part.size / count]));
    return tf.reshape(tf.gather(tf.concat(rows, 1), indices, 1), [...batch, ...shape]);
  });
}

export const matrixDiag: GraphOp = (node, op) => {
  const [diagonals, k, rowCount, columnCount, padding] = node.inputs;
  const band = bandOf(k, op);
  const packedRank = band.low === band.high ? 1 : 2;
  if (diagonals.rank < packedRank) {
    throw new Error(
      `${op}: the diagonals need rank ${packedRank}, not shape [${diagonals.shape}].`,
    );
  }
  const longest = diagonals.shape[diagonals.rank - 1];
  const least = [longest - Math.min(band.high, 0), longest + Math.max(band.low, 0)];
  const given = [rowCount, columnCount].map((count) => integersOf(count)[0]);
  // A size of -1 is the least that fits. If both are, the matrix is square.
  const isSquare = given.every((length) => length === -1);
  const shape = given.map((length, axis) => {
    if (isSquare) return Math.max(...least);
    return length === -1 ? least[axis] : length;
  });
  const packing = packingOf(node, op, band, shape);
  const batch = diagonals.shape.slice(0, -packedRank);
  requirePacked(diagonals, op, [...batch, ...packing.shape]);

  const offsets = new Int32Array(tf.util.sizeFromShape(shape));
  packing.forEach((inMatrix, inPacked) => {
    offsets[inMatrix] = 1 + inPacked;
  });
  return gatherFromBoth([filled(batch, padding), diagonals], batch, offsets, shape);
};

export const matrixDiagPart: GraphOp = (node, op) => {
  const [x, k, padding] = node.inputs;
  const packing = packingOf(node, op, bandOf(k, op), matrixShapeOf(x, op));
  const batch = x.shape.slice(0, -2);

  const offsets = new Int32Array(tf.util.sizeFromShape(packing.shape));
  packing.forEach((inMatrix, inPacked) => {
    offsets[inPacked] = 1 + inMatrix;
  });
  return gatherFromBoth([filled(batch, padding), x], batch, offsets, packing.shape);
};

export const matrixSetDiag: GraphOp = (node, op) => {
  const [x, diagonals, k] = node.inputs;
  const shape = matrixShapeOf(x, op);
  const packing = packingOf(node, op, bandOf(k, op), shape);
  const batch = x.shape.slice(0, -2);
  requirePacked(diagonals, op, [...batch, ...packing.shape]);

  const offsets = new Int32Array(tf.util.sizeFromShape(shape)).map((_, i) => i);
  packing.forEach((inMatrix, inPacked) => {
    offsets[inMatrix] = offsets.length + inPacked;
  });
  return gatherFromBoth([x, diagonals], batch, offsets, shape);
};
