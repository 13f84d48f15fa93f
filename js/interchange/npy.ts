import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { runKernel, tensorFromBytes } from '../api/operands.js';
import { activeBackend } from '../current_backend.js';
import type { TypeRow } from '../runtime/module.js';
import { fail, quoted } from './errors.js';
import { type FileBytes, joinBytes, viewOfFile } from './files.js';
import { checkedSize } from './limits.js';
import { splitNpy, writeNpyHeader } from './npy_header.js';
import { findType, hasNumpyCode, numpyCodeOf, partBytesOf, withoutByteOrder } from './types.js';
import { bytesOfTensor, swapByteOrder, typeOfTensor, widen } from './values.js';

/** What the codes of NumPy's other dtypes start with. */
const UNSUPPORTED_TYPES = [
  ['O', 'pickled Python objects'],
  ['U', 'text'],
  ['S', 'byte strings'],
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

/** The bytes that `np.save` writes for the same array. */
export function encodeNpy(x: Tensor): Uint8Array<ArrayBuffer> {
  const caller = 'encodeNpy';
  const type = typeOfTensor(caller, x);
  if (!type.numpy) fail(caller, `dtype ${type.name} is not supported: use encodeTensorProto`);
  return joinBytes(writeNpyHeader(numpyCodeOf(type), x.shape), bytesOfTensor(caller, x));
}

/** Reads a .npy file of version 1 to 3, in either byte order and in C or Fortran order. */
export function decodeNpy(bytes: FileBytes): Tensor {
  const caller = 'decodeNpy';
  activeBackend(caller);
  const { header, data } = splitNpy(viewOfFile(caller, bytes));
  const { descr, fortranOrder, shape } = header;
  const type = typeOfDescr(caller, descr);
  const needed = checkedSize(caller, shape, type) * type.bytes;
  if (data.length !== needed) {
    const cause = data.length < needed ? 'is truncated' : 'has more values than its shape holds';
    const need = `shape [${shape}] of ${type.name} needs ${needed} bytes`;
    fail(caller, `the file ${cause}: ${need}, not ${data.length}`);
  }

  const littleEndian = descr.startsWith('>') ? swapByteOrder(data, partBytesOf(type)) : data;
  const values = widen(caller, littleEndian, type);
  if (!fortranOrder) return tensorFromBytes(caller, values, shape, type.heldAs);
  return tidy(() => {
    const x = tensorFromBytes(caller, values, [...shape].reverse(), type.heldAs);
    const perm = shape.map((_, axis) => shape.length - 1 - axis);
    return runKernel(caller, 'Transpose', { x }, { perm });
  });
}
