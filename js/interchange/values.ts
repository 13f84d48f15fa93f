// Between a tensor's values and a file's. These loops are not kernels, so that an app which reads
// no files ships none of them.
import { Tensor } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { arrayTypeOf, type Values } from '../dtypes.js';
import type { TypeRow } from '../runtime/module.js';
import { bytesOf } from '../transfer.js';
import { fail } from './errors.js';
import { dataViewOf } from './files.js';
import { findType } from './types.js';

function halfToNumber(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction : (0x400 + fraction) * (1 << (exponent - 1))) * 2 ** -24;
}

/** Reads each type that only files have. A 64-bit integer may round, but never into int32's range. */
const READERS: Record<string, (view: DataView, at: number) => number> = {
  float16: (view, at) => halfToNumber(view.getUint16(at, true)),
  // The upper half of a float32, so these are its bits.
  bfloat16: (view, at) => view.getUint16(at, true) << 16,
  int8: (view, at) => view.getInt8(at),
  uint8: (view, at) => view.getUint8(at),
  int16: (view, at) => view.getInt16(at, true),
  uint16: (view, at) => view.getUint16(at, true),
  uint32: (view, at) => view.getUint32(at, true),
  int64: (view, at) => view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true),
  uint64: (view, at) => view.getUint32(at + 4, true) * 2 ** 32 + view.getUint32(at, true),
};

/** Kernels take a bool to be 0 or 1. */
function zeroOrOne(bytes: Uint8Array): Uint8Array {
  const bools = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) bools[i] = bytes[i] === 0 ? 0 : 1;
  return bools;
}

/** From the little-endian bytes of `type` to those of the dtype that holds it. */
export function widen(caller: string, bytes: Uint8Array, type: TypeRow): Uint8Array {
  if (type.name === 'bool') return zeroOrOne(bytes);
  if (type.name === type.heldAs) return bytes;
  const read = READERS[type.name];
  const view = dataViewOf(bytes);
  const count = bytes.length / type.bytes;
  const values = type.name === 'float16' ? new Float32Array(count) : new Int32Array(count);
  const mayOverflow = type.bytes >= 4;
  for (let i = 0; i < count; i++) {
    const value = read(view, i * type.bytes);
    if (mayOverflow && value !== (value | 0)) {
      const about = Number.isSafeInteger(value) ? '' : 'about ';
      fail(caller, `the ${type.name} at index ${i}, ${about}${value}, does not fit in int32`);
    }
    values[i] = value;
  }
  return bytesOf(values);
}

/** Reverses each group of `width` bytes, a power of two. */
export function swapByteOrder(bytes: Uint8Array, width: number): Uint8Array {
  const swapped = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) swapped[i] = bytes[i ^ (width - 1)];
  return swapped;
}

/** The type of an encoder's argument, which must be a live tensor. */
export function typeOfTensor(caller: string, x: Tensor): TypeRow {
  activeBackend(caller);
  if (!(x instanceof Tensor)) fail(caller, 'the argument must be a tensor');
  if (x.isDisposed) fail(caller, 'the tensor is disposed');
  return findType(caller, ({ name }) => name === x.dtype) as TypeRow;
}

/** A numeric tensor's little-endian bytes, interleaved if it is complex. */
export function bytesOfTensor(caller: string, x: Tensor): Uint8Array {
  const values = activeBackend(caller).readSync(x.dataId) as Values;
  // The cpu backend casts int32 to float32 by changing only the label.
  const ArrayType = arrayTypeOf(x.dtype);
  const bytes = bytesOf(values instanceof ArrayType ? values : new ArrayType(values));
  return x.dtype === 'bool' ? zeroOrOne(bytes) : bytes;
}
