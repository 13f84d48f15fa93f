// The bytes of a file, and what kind of file they look like.
import type { Tensor } from '@tensorflow/tfjs-core';
import { fail } from './errors.js';

export type FileBytes = ArrayBufferView | ArrayBufferLike;

export type StoredArray = {
  /** The array's name in an .npz file, and empty for the other formats. */
  name: string;
  tensor: Tensor;
  /** The dtype in the file, such as 'int64', which tensors may lack. */
  storedDtype: string;
};

export const NPY_MAGIC = '\x93NUMPY';
/** A zip archive starts with a member, or with its end record if it has none. */
const ZIP_STARTS = ['PK\x03\x04', 'PK\x05\x06'];

/** Files that reach the wrong decoder, and how they start. */
const FOREIGN_FILES: [description: string, ...starts: string[]][] = [
  ['a .npy file: use decodeNpy', NPY_MAGIC],
  ['an .npz or other zip archive: use decodeNpz', ...ZIP_STARTS],
  ['a gzip file: decompress it first', '\x1f\x8b'],
  ['a Python pickle', '\x80\x02', '\x80\x03', '\x80\x04', '\x80\x05'],
  ['an HDF5 file', '\x89HDF'],
  ['a MATLAB file', 'MATLAB'],
  ['a Git LFS pointer', 'version https://git-lfs'],
  ['an HTML or XML page', '<!', '<html', '<?xml'],
  ['JSON text', '{"', '{\n', '{ '],
  ['a PNG picture', '\x89PNG'],
  ['a JPEG picture', '\xff\xd8\xff'],
  ['a PDF document', '%PDF'],
  ['a WAV or other RIFF file', 'RIFF'],
  ['UTF-16 text', '\xff\xfe', '\xfe\xff'],
];

/** In ASCII, UTF-8 and the code pages, the only control codes of text are tab to carriage return. */
const isText = (bytes: Uint8Array) =>
  bytes.subarray(0, 1024).every((byte) => byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d));

export function startsWith(bytes: Uint8Array, start: string): boolean {
  return Array.from(start).every((character, i) => bytes[i] === character.charCodeAt(0));
}

export function describeForeignFile(bytes: Uint8Array): string | undefined {
  const known = FOREIGN_FILES.find(([, ...starts]) => starts.some((s) => startsWith(bytes, s)));
  return known?.[0] ?? (isText(bytes) ? 'text' : undefined);
}

/** The name of a built-in type. Unlike instanceof, this works across frames and test sandboxes. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** A plain view, since a Buffer's `slice` does not copy and its `subarray` is slow. */
export function viewOfFile(caller: string, file: FileBytes): Uint8Array {
  const kind = kindOf(file);
  if (!ArrayBuffer.isView(file) && !kind.endsWith('ArrayBuffer')) {
    fail(caller, `the bytes must be a Uint8Array, a Buffer or an ArrayBuffer, not ${kind}`);
  }
  if (file.byteLength === 0) fail(caller, 'the file is empty');
  return ArrayBuffer.isView(file)
    ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength)
    : new Uint8Array(file);
}

/** Refuses a file that is not of `format`, and says what it is if that is known. */
export function refuseOtherFile(
  caller: string,
  format: string,
  file: Uint8Array,
  cause = 'its magic string is missing',
): never {
  const startsWithDtypeAndShape = file[0] === 0x08 && file[2] === 0x12;
  const kind = startsWithDtypeAndShape
    ? 'a TensorProto: use decodeTensorProto'
    : describeForeignFile(file);
  fail(caller, `this is not ${format}${kind ? ` but ${kind}` : `: ${cause}`}`);
}

export const isZip = (file: Uint8Array) => ZIP_STARTS.some((start) => startsWith(file, start));

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function joinBytes(head: Uint8Array, body: Uint8Array): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(head.length + body.length);
  file.set(head);
  file.set(body, head.length);
  return file;
}
