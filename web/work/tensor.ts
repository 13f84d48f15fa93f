import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { type Element, elementAt, type Matrix, previewOf } from './matrix.js';

const TABLE_SIDE = 8;
const MOST_CHARACTERS = 200;

let opened: ag.TensorFile | undefined;

const tensorAt = (array: number) => (opened as ag.TensorFile).arrays[array].tensor;

/** The package's errors start with a function's name and may advise another, which a visitor cannot call. */
const aboutTheFile = (message: string) =>
  message.replace(/^(de|en)code\w+: |[:;,] use (de|en)code[A-Z][\w ]*(?=\.$)/g, '');

function withPlainErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(aboutTheFile((error as Error).message));
  }
}

/** Keeps a file's arrays, and describes them and the members that cannot be read. */
export async function openTensor(file: File) {
  const bytes = await file.arrayBuffer();
  const {
    format,
    arrays,
    skipped = [],
  } = withPlainErrors(() => ag.decodeTensorFile(bytes, { skipUnreadable: true }));
  const leftOut = skipped.map(({ name, cause }) => `'${name}' is left out: ${aboutTheFile(cause)}`);
  if (arrays.length === 0) {
    const which = skipped.length > 0 ? ' that can be shown' : '';
    throw new Error([`the archive holds no arrays${which}.`, ...leftOut].join(' '));
  }
  tf.dispose(opened?.arrays);
  opened = { format, arrays };
  return {
    format,
    leftOut,
    arrays: arrays.map(({ tensor: { dtype, shape }, ...rest }) => ({
      ...rest,
      dtype: dtype as ag.DType,
      shape,
    })),
  };
}

/** Reads the last two axes of `x`, from `begin` on. A vector is one row. */
function readBlock<T>(
  x: tf.Tensor,
  begin: number[],
  mostSide: number,
  read: (block: tf.Tensor) => T,
): T {
  const size = x.shape.map((side, axis) =>
    axis < x.rank - 2 ? 1 : Math.min(side - begin[axis], mostSide),
  );
  const block = tf.tidy(() =>
    tf.reshape(x.rank > 0 ? tf.slice(x, begin, size) : x, [1, 1, ...size].slice(-2)),
  );
  try {
    return read(block);
  } finally {
    block.dispose();
  }
}

function matrixOf(block: tf.Tensor): Matrix {
  const [height, width] = block.shape;
  return { height, width, values: block.dataSync(), isComplex: block.dtype.startsWith('complex') };
}

/** A plot's worth of the matrix that holds the element at `index`. */
export function previewTensor(array: number, index: number[]) {
  const x = tensorAt(array);
  const corner = index.map((position, axis) => (axis < x.rank - 2 ? position : 0));
  return readBlock(x, corner, x.size, (block) => previewOf(matrixOf(block)));
}

/** A table's worth of rows from `index` on. Long strings are cut short. */
export function valuesFrom(array: number, index: number[]): (Element | string)[][] {
  return readBlock(tensorAt(array), index, TABLE_SIDE, (block) => {
    if (block.dtype === 'string')
      return (block.arraySync() as unknown as string[][]).map((row) => row.map(shortened));
    const matrix = matrixOf(block);
    return Array.from({ length: matrix.height }, (_, row) =>
      Array.from({ length: matrix.width }, (_, column) =>
        elementAt(matrix, row * matrix.width + column),
      ),
    );
  });
}

const shortened = (text: string) =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;

export function encodeTensor(array: number, asNpy: boolean): Blob {
  const x = tensorAt(array);
  const bytes = withPlainErrors(() => (asNpy ? ag.encodeNpy(x) : ag.encodeTensorProto(x)));
  return new Blob([bytes as Uint8Array<ArrayBuffer>]);
}

/** A .npy file of (z^3 - 1) exp(-|z|^2): a beam of light with three vortices. */
export function exampleTensor(): File {
  const bytes = tf.tidy(() => {
    const axis = tf.linspace(-2.4, 2.4, 240);
    const z = ag.complex(axis, tf.expandDims(tf.neg(axis), 1));
    return ag.encodeNpy(ag.mul(ag.sub(ag.pow(z, 3), 1), tf.exp(tf.neg(ag.abs2(z)))));
  });
  return new File([bytes as Uint8Array<ArrayBuffer>], 'three-vortices.npy');
}
