// Copies values into and out of WebAssembly's heap.
import {
  arrayTypeOf,
  bytesPerElement,
  DTYPES,
  type DType,
  isComplex,
  type Values,
} from './dtypes.js';
import type { WasmModule } from './runtime/module.js';

/** Walks a complex tensor's interleaved bytes in pieces that fit the stage. */
function eachStageful(
  stage: Uint8Array,
  bytes: Uint8Array,
  dtype: DType,
  visit: (piece: Uint8Array, first: number, count: number) => void,
): void {
  const elementBytes = bytesPerElement(dtype);
  for (let offset = 0; offset < bytes.length; offset += stage.length) {
    const piece = bytes.subarray(offset, offset + stage.length);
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
    wasm.bytesOf(handle).set(bytes);
    return handle;
  }
  const stage = wasm.stage();
  eachStageful(stage, bytes, dtype, (piece, first, count) => {
    stage.set(piece);
    wasm.splitStage(handle, first, count);
  });
  return handle;
}

/** A copy, because growth of the heap detaches views. */
export function download(wasm: WasmModule, handle: number, dtype: DType): Values {
  const plane = wasm.bytesOf(handle);
  if (!isComplex(dtype)) return new (arrayTypeOf(dtype))(plane.slice().buffer);
  const bytes = new Uint8Array(2 * plane.length);
  const stage = wasm.stage();
  eachStageful(stage, bytes, dtype, (piece, first, count) => {
    wasm.joinStage(handle, first, count);
    piece.set(stage.subarray(0, piece.length));
  });
  return new (arrayTypeOf(dtype))(bytes.buffer);
}
