import { tidy } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { fail, inMember } from './errors.js';
import {
  type FileBytes,
  isZip,
  NPY_MAGIC,
  type StoredArray,
  startsWith,
  viewOfFile,
} from './files.js';
import { readNpy, tensorOfNpy } from './npy.js';
import { memberReader, membersOf } from './npz.js';
import { arrayOfMessage } from './proto_decode.js';

export interface TensorFile {
  format: 'npy' | 'npz' | 'TensorProto';
  arrays: StoredArray[];
  /** Only for an .npz file that is read with `skipUnreadable`: the members that were left out. */
  skipped?: { name: string; cause: string }[];
}

export interface TensorFileOptions {
  /** Lists the members of an .npz file that cannot be read in `skipped`, instead of throwing. */
  skipUnreadable?: boolean;
}

function readArchive(caller: string, file: Uint8Array, skipUnreadable: boolean): TensorFile {
  const [members, read] = [membersOf(caller, file), memberReader(caller)];
  if (!skipUnreadable) return { format: 'npz', arrays: tidy(() => members.map(read)) };
  const skipped: TensorFile['skipped'] = [];
  const arrays = members.flatMap((member) => {
    try {
      return read(member);
    } catch (error) {
      const cause = (error as Error).message.replace(`${inMember(caller, member.name)}: `, '');
      skipped.push({ name: member.name, cause });
      return [];
    }
  });
  return { format: 'npz', arrays, skipped };
}

/** Reads a file of any of the three formats, which it tells by the bytes. */
export const decodeTensorFile = /* @__PURE__ */ checked(
  'decodeTensorFile(bytes, {skipUnreadable})',
  (bytes: FileBytes, { skipUnreadable = false }: TensorFileOptions = {}): TensorFile => {
    const caller = 'decodeTensorFile';
    activeBackend(caller);
    if (typeof skipUnreadable !== 'boolean') {
      fail(caller, `skipUnreadable must be true or false, not '${String(skipUnreadable)}'`);
    }
    const file = viewOfFile(caller, bytes);
    if (isZip(file)) return readArchive(caller, file, skipUnreadable);
    if (startsWith(file, NPY_MAGIC)) {
      const array = readNpy(caller, file);
      const tensor = tensorOfNpy(caller, array);
      return { format: 'npy', arrays: [{ name: '', tensor, storedDtype: array.storedDtype }] };
    }
    const formats = 'a .npy, .npz or TensorProto file';
    return { format: 'TensorProto', arrays: [arrayOfMessage(caller, formats, file)] };
  },
);
