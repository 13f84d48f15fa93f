import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import {
  type FileBytes,
  isZip,
  NPY_MAGIC,
  type StoredArray,
  startsWith,
  viewOfFile,
} from './files.js';
import { readNpy, tensorOfNpy } from './npy.js';
import { arraysOfArchive } from './npz.js';
import { arrayOfMessage } from './proto_decode.js';

export interface TensorFile {
  format: 'npy' | 'npz' | 'TensorProto';
  arrays: StoredArray[];
}

/** Reads a file of any of the three formats, which it tells by the bytes. */
export const decodeTensorFile = /* @__PURE__ */ checked(
  'decodeTensorFile(bytes)',
  (bytes: FileBytes): TensorFile => {
    const caller = 'decodeTensorFile';
    activeBackend(caller);
    const file = viewOfFile(caller, bytes);
    if (isZip(file)) return { format: 'npz', arrays: arraysOfArchive(caller, file) };
    if (startsWith(file, NPY_MAGIC)) {
      const array = readNpy(caller, file);
      const tensor = tensorOfNpy(caller, array);
      return { format: 'npy', arrays: [{ name: '', tensor, storedDtype: array.storedDtype }] };
    }
    const formats = 'a .npy, .npz or TensorProto file';
    return { format: 'TensorProto', arrays: [arrayOfMessage(caller, formats, file)] };
  },
);
