// The bytes of a file, and what kind of file they look like.
import { fail } from './errors.js';

export type FileBytes = Uint8Array | ArrayBufferLike;

export const NPY_MAGIC = '\x93NUMPY';

/** Files that reach a decoder by mistake, and how they start. */
const FOREIGN_FILES: [description: string, ...starts: string[]][] = [
  ['an .npz or other zip archive: unzip it first', 'PK\x03\x04', 'PK\x05\x06'],
  ['a gzip file: decompress it first', '\x1f\x8b'],
  ['a Python pickle', '\x80\x02', '\x80\x03', '\x80\x04', '\x80\x05'],
  ['an HDF5 file', '\x89HDF'],
  ['a MATLAB file', 'MATLAB'],
  ['a Git LFS pointer', 'version https://git-lfs'],
  ['an HTML or XML page', '<!', '<html', '<?xml'],
  ['JSON text', '{"', '{\n', '{ '],
];

export function startsWith(bytes: Uint8Array, start: string): boolean {
  return Array.from(start).every((character, i) => bytes[i] === character.charCodeAt(0));
}

export function describeForeignFile(bytes: Uint8Array): string | undefined {
  return FOREIGN_FILES.find(([, ...starts]) => starts.some((s) => startsWith(bytes, s)))?.[0];
}

/** A plain view, since a Buffer's `slice` does not copy and its `subarray` is slow. */
export function viewOfFile(caller: string, file: FileBytes): Uint8Array {
  // Not instanceof, which fails for a buffer from another frame or a test sandbox.
  const kind = Object.prototype.toString.call(file).slice('[object '.length, -1);
  if (!ArrayBuffer.isView(file) && !kind.endsWith('ArrayBuffer')) {
    fail(caller, `the bytes must be a Uint8Array, a Buffer or an ArrayBuffer, not ${kind}`);
  }
  if (file.byteLength === 0) fail(caller, 'the file is empty');
  return ArrayBuffer.isView(file)
    ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength)
    : new Uint8Array(file);
}

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function joinBytes(head: Uint8Array, body: Uint8Array): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(head.length + body.length);
  file.set(head);
  file.set(body, head.length);
  return file;
}
