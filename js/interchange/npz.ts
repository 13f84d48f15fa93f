// NumPy's .npz: a zip archive with a .npy file for each array.

import { Tensor, tidy } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { MAX_STRINGS } from '../dtypes.js';
import { fail, inMember } from './errors.js';
import {
  type FileBytes,
  isZip,
  kindOf,
  NPY_MAGIC,
  refuseOtherFile,
  type StoredArray,
  startsWith,
  viewOfFile,
} from './files.js';
import { MAX_BYTES } from './limits.js';
import { readNpy, tensorOfNpy, writeNpy } from './npy.js';
import { type Member, unzip, zip } from './zip.js';

export interface NpzOptions {
  /** Deflates each array, as `np.savez_compressed` does. */
  compress?: boolean;
}

/** Folders, and the files that macOS and Windows add to a folder or to its archive. */
const SYSTEM_FILES = /\/$|(^|\/)(\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** An array may have such a name too, so a member that is a .npy file is never skipped. */
const isSystemFile = ({ name, bytes }: Member) =>
  SYSTEM_FILES.test(name) && !startsWith(bytes, NPY_MAGIC);

export const membersOf = (caller: string, file: Uint8Array): Member[] =>
  unzip(caller, file, MAX_BYTES).filter((member) => !isSystemFile(member));

/** Reads the members of one archive in turn, since their names and sizes are checked together. */
export function memberReader(caller: string): (member: Member) => StoredArray {
  const names = new Set<string>();
  let [bytes, strings] = [0, 0];
  return (member) => {
    const where = inMember(caller, member.name);
    const name = member.name.replace(/\.npy$/, '');
    if (names.has(name)) fail(where, 'an earlier array has the same name');
    const array = readNpy(where, viewOfFile(where, member.bytes));
    const newStrings = array.dtype === 'string' ? array.size : 0;
    if (bytes + array.bytes > MAX_BYTES || strings + newStrings > MAX_STRINGS) {
      fail(
        where,
        `the arrays are too large together: the limit is 1 GiB and ${MAX_STRINGS} strings`,
      );
    }
    const tensor = tensorOfNpy(where, array);
    names.add(name);
    bytes += array.bytes;
    strings += newStrings;
    return { name, tensor, storedDtype: array.storedDtype };
  };
}

/** Reads what `np.savez` or `np.savez_compressed` wrote, with the names that `np.load` gives. */
export const decodeNpz = /* @__PURE__ */ checked(
  'decodeNpz(bytes)',
  (bytes: FileBytes): Record<string, Tensor> => {
    const caller = 'decodeNpz';
    activeBackend(caller);
    const file = viewOfFile(caller, bytes);
    if (!isZip(file)) refuseOtherFile(caller, 'an .npz file', file);
    const arrays = tidy(() => membersOf(caller, file).map(memberReader(caller)));
    // Unlike an assignment, this makes '__proto__' a property like any other.
    return Object.fromEntries(arrays.map(({ name, tensor }) => [name, tensor]));
  },
);

/** An archive that `np.load` reads, with an array for each of the object's own properties. */
export const encodeNpz = /* @__PURE__ */ checked(
  'encodeNpz(tensors, {compress})',
  (
    tensors: Readonly<Record<string, Tensor>>,
    options: NpzOptions = {},
  ): Uint8Array<ArrayBuffer> => {
    const caller = 'encodeNpz';
    activeBackend(caller);
    const kind = tensors instanceof Tensor ? 'a tensor' : kindOf(tensors);
    if (kind !== 'Object') {
      fail(caller, `the tensors must be named in an object, such as {x, y}, not given as ${kind}`);
    }
    const { compress = false } = options;
    if (typeof compress !== 'boolean') {
      fail(caller, `compress must be true or false, not '${String(compress)}'`);
    }
    const members = Object.entries(tensors).map(([key, x]) => {
      const name = `${key}.npy`;
      return { name, bytes: writeNpy(inMember(caller, name), x) };
    });
    return zip(caller, members, compress);
  },
);
