import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { runKernel, tensorFromBytes } from '../api/operands.js';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import type { DType } from '../dtypes.js';
import type { TypeRow } from '../runtime/module.js';
import { tensorOfStrings } from '../tfjs/engine.js';
import { fail, quoted } from './errors.js';
import { type FileBytes, joinBytes, NPY_MAGIC, startsWith, viewOfFile } from './files.js';
import { checkBytes, checkedSize } from './limits.js';
import { type NpyHeader, splitNpy, writeNpyHeader } from './npy_header.js';
import { readText, textTypeOf, writeText } from './npy_text.js';
import { findType, hasNumpyCode, numpyCodeOf, partBytesOf, withoutByteOrder } from './types.js';
import { bytesOfTensor, stringsOfTensor, swapByteOrder, typeOfTensor, widen } from './values.js';

/** A file that has been checked, and whose tensor has not yet been made. */
export interface NpyArray {
  header: NpyHeader;
  dtype: DType;
  storedDtype: string;
  /** The number of elements. */
  size: number;
  /** The size of the values in bytes. For text it is an upper bound. */
  bytes: number;
  /** Makes a tensor of the values, in the file's order. */
  tensorWithShape(shape: number[]): Tensor;
}

/** What the codes of NumPy's other dtypes start with. */
const UNSUPPORTED_TYPES = [
  ['O', 'pickled Python objects'],
  ['V', 'raw bytes'],
  ['M', 'datetime64'],
  ['m', 'timedelta64'],
  ['f16', 'longdouble'],
  ['c32', 'clongdouble'],
];

function typeOfDescr(caller: string, descr: string): TypeRow {
  const type = findType(caller, (row) => hasNumpyCode(row, descr));
  if (type) return type;
  const name = UNSUPPORTED_TYPES.find(([start]) => withoutByteOrder(descr).startsWith(start))?.[1];
  fail(caller, `dtype ${quoted(descr)}${name ? ` (${name})` : ''} is not supported`);
}

/** The first `needed` bytes of `data`. Only another .npy file may follow them. */
function firstArray(caller: string, data: Uint8Array, needed: number, what: string): Uint8Array {
  if (data.length === needed || startsWith(data.subarray(needed), NPY_MAGIC)) {
    return data.subarray(0, needed);
  }
  const cause = data.length < needed ? 'is truncated' : 'has more values than its shape holds';
  fail(caller, `the file ${cause}: ${what} needs ${needed} bytes, not ${data.length}`);
}

export function readNpy(caller: string, file: Uint8Array): NpyArray {
  const { header, data } = splitNpy(caller, file);
  const { descr, shape } = header;
  const textType = textTypeOf(descr);
  if (textType) {
    const size = checkedSize(caller, shape, 'string');
    const bytes = size * textType.bytes;
    checkBytes(caller, shape, bytes);
    const text = firstArray(caller, data, bytes, `shape [${shape}] of ${quoted(descr)}`);
    const tensorWithShape = (extents: number[]) =>
      tensorOfStrings(readText(caller, text, textType, size), extents);
    return { header, dtype: 'string', storedDtype: 'string', size, bytes, tensorWithShape };
  }

  const type = typeOfDescr(caller, descr);
  const size = checkedSize(caller, shape, type.heldAs);
  const numbers = firstArray(caller, data, size * type.bytes, `shape [${shape}] of ${type.name}`);
  const littleEndian = descr.startsWith('>') ? swapByteOrder(numbers, partBytesOf(type)) : numbers;
  const { dtype, values } = widen(caller, littleEndian, type, shape);
  const tensorWithShape = (extents: number[]) => tensorFromBytes(caller, values, extents, dtype);
  return { header, dtype, storedDtype: type.name, size, bytes: values.length, tensorWithShape };
}

export function tensorOfNpy(caller: string, { header, tensorWithShape }: NpyArray): Tensor {
  const { fortranOrder, shape } = header;
  if (!fortranOrder) return tensorWithShape(shape);
  return tidy(() => {
    const x = tensorWithShape([...shape].reverse());
    const perm = shape.map((_, axis) => shape.length - 1 - axis);
    return runKernel(caller, 'Transpose', { x }, { perm });
  });
}

export function writeNpy(caller: string, x: Tensor): Uint8Array<ArrayBuffer> {
  const type = typeOfTensor(caller, x);
  const { descr, data } =
    x.dtype === 'string'
      ? writeText(caller, stringsOfTensor(caller, x), x.shape)
      : { descr: numpyCodeOf(type), data: bytesOfTensor(caller, x) };
  return joinBytes(writeNpyHeader(descr, x.shape), data);
}

/** The bytes that `np.save` writes for the same array. */
export const encodeNpy = /* @__PURE__ */ checked(
  'encodeNpy(x)',
  (x: Tensor): Uint8Array<ArrayBuffer> => writeNpy('encodeNpy', x),
);

/**
 * Reads a .npy file of version 1 to 3, in either byte order and in C or Fortran order. Of several
 * appended arrays it reads the first, as `np.load` does.
 */
export const decodeNpy = /* @__PURE__ */ checked('decodeNpy(bytes)', (bytes: FileBytes): Tensor => {
  const caller = 'decodeNpy';
  activeBackend(caller);
  return tensorOfNpy(caller, readNpy(caller, viewOfFile(caller, bytes)));
});
