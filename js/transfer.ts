// Copies values into and out of WebAssembly's heap.
import { arrayTypeOf, bytesPerElement, type DType, isComplex, type Values } from './dtypes.js';
import type { WasmModule } from './runtime/module.js';
import { DTYPES } from './runtime/protocol.js';

/** Walks a complex tensor's interleaved bytes in pieces that fit the staging buffer. */
function eachPiece(
  staging: Uint8Array,
  bytes: Uint8Array,
  dtype: DType,
  visit: (piece: Uint8Array, first: number, count: number) => void,
): void {
  const elementBytes = bytesPerElement(dtype);
  for (let offset = 0; offset < bytes.length; offset += staging.length) {
    const piece = bytes.subarray(offset, offset + staging.length);
    visit(piece, offset / elementBytes, piece.length / elementBytes);
  }
}

export function bytesOf(values: Values): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

/** Returns the handle of a new tensor with these little-endian bytes, which need not be aligned. */
export function upload(wasm: WasmModule, bytes: Uint8Array, dtype: DType): number {
  const handle = wasm.allocate(DTYPES.indexOf(dtype), bytes.length / bytesPerElement(dtype));
  if (handle < 0) throw new Error(wasm.error());
  if (!isComplex(dtype)) {
    wasm.bytesOf(handle, 0).set(bytes);
    return handle;
  }
  const staging = wasm.staging();
  eachPiece(staging, bytes, dtype, (piece, first, count) => {
    staging.set(piece);
    wasm.splitStaged(handle, first, count);
  });
  return handle;
}

/** Copies a tensor's values out. A view would be detached when the heap grows. */
export function download(wasm: WasmModule, handle: number, dtype: DType): Values {
  const plane = wasm.bytesOf(handle, 0);
  if (!isComplex(dtype)) return new (arrayTypeOf(dtype))(plane.slice().buffer);
  const bytes = new Uint8Array(2 * plane.length);
  const staging = wasm.staging();
  eachPiece(staging, bytes, dtype, (piece, first, count) => {
    wasm.joinStaged(handle, first, count);
    piece.set(staging.subarray(0, piece.length));
  });
  return new (arrayTypeOf(dtype))(bytes.buffer);
}
