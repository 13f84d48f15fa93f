import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { runKernel, tensorFromBytes } from '../api/operands.js';
import { activeBackend } from '../current_backend.js';
import { bytesPerElement } from '../dtypes.js';
import { tensorOfStrings } from '../tfjs/engine.js';
import { type FileBytes, refuseOtherFile, type StoredArray, viewOfFile } from './files.js';
import { checkBytes } from './limits.js';
import { CALLER, type Message, readMessage, resemblesMessage } from './proto_message.js';
import { readNumbers, readStrings } from './proto_values.js';
import { widen } from './values.js';

function stringTensor(message: Message): Tensor {
  const { shape, size } = message;
  const strings = readStrings(message);
  const count = strings.length;
  const last = strings[count - 1] ?? new Uint8Array(0);
  const givenBytes = strings.reduce((sum, text) => sum + text.length, 0);
  checkBytes(CALLER, shape, givenBytes + (size - count) * last.length);
  strings.length = size;
  strings.fill(last, count);
  return tensorOfStrings(strings, shape);
}

function numericTensor(message: Message): Tensor {
  const { type, shape, size } = message;
  const { dtype, values } = widen(CALLER, readNumbers(message), type, shape);
  const width = bytesPerElement(dtype);
  const count = values.length / width;
  if (count === size) return tensorFromBytes(CALLER, values, shape, dtype);

  // Kernels repeat the last value, so that JavaScript holds no more than the file did.
  const vectorOf = (bytes: Uint8Array) =>
    tensorFromBytes(CALLER, bytes, [bytes.length / width], dtype);
  return tidy(() => {
    const last = vectorOf(count > 0 ? values.subarray(-width) : new Uint8Array(width));
    const repeated = (times: number) => runKernel(CALLER, 'Tile', { x: last }, { reps: [times] });
    const x =
      count <= 1
        ? repeated(size)
        : runKernel(
            CALLER,
            'Concat',
            { 0: vectorOf(values), 1: repeated(size - count) },
            { axis: 0 },
          );
    return runKernel(CALLER, 'Reshape', { x }, { shape });
  });
}

/** `formats` is what any other file is said not to be. */
export function arrayOfMessage(caller: string, formats: string, file: Uint8Array): StoredArray {
  if (!resemblesMessage(file))
    refuseOtherFile(caller, formats, file, 'it starts like no known file');
  const message = readMessage(file);
  const { name, heldAs } = message.type;
  const tensor = heldAs === 'string' ? stringTensor(message) : numericTensor(message);
  return { name: '', tensor, storedDtype: name };
}

/** Reads a TensorProto in either encoding. Missing values repeat the last one, or are zero. */
export function decodeTensorProto(bytes: FileBytes): Tensor {
  activeBackend(CALLER);
  return arrayOfMessage(CALLER, 'a TensorProto', viewOfFile(CALLER, bytes)).tensor;
}
