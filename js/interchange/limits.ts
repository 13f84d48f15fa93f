// Limits on the size of a file's arrays. A few bytes can describe a huge shape, so they are checked
// before anything is allocated.
import { bytesPerElement, type DType, MAX_STRINGS } from '../dtypes.js';
import { MAX_ELEMENTS, MAX_RANK } from '../runtime/protocol.js';
import { fail } from './errors.js';

/** A quarter of wasm32's memory, which leaves room for a transposed or filled-up copy. */
export const MAX_BYTES = 2 ** 30;

export function checkRank(caller: string, rank: number): void {
  if (rank > MAX_RANK) fail(caller, `the shape has more dimensions than the limit of ${MAX_RANK}`);
}

export function checkBytes(caller: string, shape: number[], bytes: number): void {
  if (bytes <= MAX_BYTES) return;
  fail(caller, `shape [${shape}] is too large: it needs ${bytes} bytes and the limit is 1 GiB`);
}

/** The number of elements of a shape that is within the limits. */
export function checkedSize(caller: string, shape: number[], dtype: DType): number {
  checkRank(caller, shape.length);
  if (shape.some((extent) => extent < 0)) fail(caller, `shape [${shape}] has a negative dimension`);
  const span = shape.reduce((product, extent) => product * Math.max(extent, 1), 1);
  const size = shape.includes(0) ? 0 : span;
  if (dtype === 'string' && size > MAX_STRINGS) {
    fail(caller, `shape [${shape}] is too large: the limit is ${MAX_STRINGS} strings`);
  }
  checkBytes(caller, shape, size * bytesPerElement(dtype));
  if (span > MAX_ELEMENTS) {
    fail(caller, `shape [${shape}] is too large, even for an empty tensor`);
  }
  return size;
}
