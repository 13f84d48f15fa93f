import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { runKernel, tensorFromBytes } from '../api/operands.js';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { bytesPerElement } from '../dtypes.js';
import { tensorOfStrings } from '../tfjs/engine.js';
import { type FileBytes, refuseOtherFile, type StoredArray, viewOfFile } from './files.js';
import { checkBytes } from './limits.js';
import { type Message, readMessage, resemblesMessage } from './proto_message.js';
import { readNumbers, readStrings } from './proto_values.js';
import { widen } from './values.js';

function stringTensor(message: Message): Tensor {
  const { caller, shape, size } = message;
  const strings = readStrings(message);
  const count = strings.length;
  const last = strings[count - 1] ?? new Uint8Array(0);
  const givenBytes = strings.reduce((sum, text) => sum + text.length, 0);
  checkBytes(caller, shape, givenBytes + (size - count) * last.length);
  strings.length = size;
  strings.fill(last, count);
  return tensorOfStrings(strings, shape);
}

function numericTensor(message: Message): Tensor {
  const { caller, type, shape, size } = message;
  const { dtype, values } = widen(caller, readNumbers(message), type, shape);
  const width = bytesPerElement(dtype);
  const count = values.length / width;
  if (count === size) return tensorFromBytes(caller, values, shape, dtype);

  // A kernel fills in the missing values, so that JavaScript never holds more of them than the file
  // does.
  const vectorOf = (bytes: Uint8Array) =>
    tensorFromBytes(caller, bytes, [bytes.length / width], dtype);
  return tidy(() => {
    const last = vectorOf(count > 0 ? values.subarray(-width) : new Uint8Array(width));
    const repeated = (times: number) => runKernel(caller, 'Tile', { x: last }, { reps: [times] });
    const x =
      count <= 1
        ? repeated(size)
        : runKernel(
            caller,
            'Concat',
            { 0: vectorOf(values), 1: repeated(size - count) },
            { axis: 0 },
          );
    return runKernel(caller, 'Reshape', { x }, { shape });
  });
}

/** `formats` names the formats that the caller accepts, for the error if the file is none of them. */
export function arrayOfMessage(caller: string, formats: string, file: Uint8Array): StoredArray {
  if (!resemblesMessage(caller, file))
    refuseOtherFile(caller, formats, file, 'it starts like no known file');
  const message = readMessage(caller, file);
  const { name, heldAs } = message.type;
  const tensor = heldAs === 'string' ? stringTensor(message) : numericTensor(message);
  return { name: '', tensor, storedDtype: name };
}

/** Reads a TensorProto in either encoding. Missing values repeat the last one, or are zero. */
export const decodeTensorProto = /* @__PURE__ */ checked(
  'decodeTensorProto(bytes)',
  (bytes: FileBytes): Tensor => {
    const caller = 'decodeTensorProto';
    activeBackend(caller);
    return arrayOfMessage(caller, 'a TensorProto', viewOfFile(caller, bytes)).tensor;
  },
);
