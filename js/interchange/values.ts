// Converts between a tensor's values and a file's. These loops are JavaScript rather than kernels,
// so that an app which reads no files ships none of them.
import { Tensor } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { arrayTypeOf, type DType, type Values } from '../dtypes.js';
import type { TypeRow } from '../runtime/module.js';
import { bytesOf } from '../transfer.js';
import { fail } from './errors.js';
import { dataViewOf } from './files.js';
import { checkedSize } from './limits.js';
import { findType } from './types.js';

function halfToNumber(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction : (0x400 + fraction) * (1 << (exponent - 1))) * 2 ** -24;
}

/**
 * Readers for the types that files have and tensors lack. A 64-bit integer may be rounded, but then
 * it is not a safe integer, so the rounding can be detected.
 */
const READERS: Record<string, (view: DataView, at: number) => number> = {
  // The upper half of a float32, so this integer has that float's bits.
  bfloat16: (view, at) => view.getUint16(at, true) << 16,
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

/** Returns nothing if a value is outside int32. */
function asInt32(bytes: Uint8Array, type: TypeRow): Int32Array | undefined {
  const { buffer, byteOffset, length } = bytes;
  if (type.name === 'uint8') return new Int32Array(bytes);
  if (type.name === 'int8') return new Int32Array(new Int8Array(buffer, byteOffset, length));
  const read = READERS[type.name];
  const view = dataViewOf(bytes);
  const values = new Int32Array(bytes.length / type.bytes);
  for (let i = 0; i < values.length; i++) {
    const value = read(view, i * type.bytes);
    if (value !== (value | 0)) return undefined;
    values[i] = value;
  }
  return values;
}

function halvesAsFloat32(bytes: Uint8Array): Float32Array {
  const view = dataViewOf(bytes);
  const values = new Float32Array(bytes.length / 2);
  for (let i = 0; i < values.length; i++) values[i] = halfToNumber(view.getUint16(2 * i, true));
  return values;
}

function integersAsFloat64(caller: string, bytes: Uint8Array, type: TypeRow): Float64Array {
  const read = READERS[type.name];
  const view = dataViewOf(bytes);
  const values = new Float64Array(bytes.length / type.bytes);
  for (let i = 0; i < values.length; i++) {
    const at = i * type.bytes;
    values[i] = read(view, at);
    if (Number.isSafeInteger(values[i])) continue;
    const exact = type.name === 'int64' ? view.getBigInt64(at, true) : view.getBigUint64(at, true);
    if (BigInt(values[i]) !== exact) {
      const value = `the ${type.name} at index ${i}, ${exact},`;
      fail(caller, `${value} does not fit in int32, and float64 cannot hold it exactly`);
    }
  }
  return values;
}

/**
 * From the little-endian bytes of `type` to those of the dtype that holds every value exactly.
 * The limit on size is checked again for `shape` if integers turn out to need float64.
 */
export function widen(
  caller: string,
  bytes: Uint8Array,
  type: TypeRow,
  shape: number[],
): { dtype: DType; values: Uint8Array } {
  const dtype = type.heldAs;
  if (type.name === 'bool') return { dtype, values: zeroOrOne(bytes) };
  if (type.name === dtype) return { dtype, values: bytes };
  const values = type.name === 'float16' ? halvesAsFloat32(bytes) : asInt32(bytes, type);
  if (values) return { dtype, values: bytesOf(values) };
  checkedSize(caller, shape, 'float64');
  return { dtype: 'float64', values: bytesOf(integersAsFloat64(caller, bytes, type)) };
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
  // The cpu backend casts int32 to float32 without converting the data, so the array's type may
  // differ.
  const ArrayType = arrayTypeOf(x.dtype);
  const bytes = bytesOf(values instanceof ArrayType ? values : new ArrayType(values));
  return x.dtype === 'bool' ? zeroOrOne(bytes) : bytes;
}

/** A string tensor's values, as the bytes that it holds. */
export function stringsOfTensor(caller: string, x: Tensor): Uint8Array[] {
  return activeBackend(caller).readSync(x.dataId) as Uint8Array[];
}
