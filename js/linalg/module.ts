// The WebAssembly module for linear algebra, which starts at its first use.

import { Extension } from '../runtime/extension.js';
import type { WasmModule } from '../runtime/module.js';
import { DTYPES } from '../runtime/protocol.js';
import type { TensorType } from '../runtime/recording.js';

/** A row of bindings/linalg/kernels.cpp. */
export interface Row {
  index: number;
  name: string;
  parameters: string[];
}

let compileBinary: () => WebAssembly.Module;
let compiled: WebAssembly.Module | undefined;

/** Each entry of the package calls this with the way that its hosts compile the binary. */
export function useBinary(compile: () => WebAssembly.Module): void {
  compileBinary = compile;
}

/** Links the module to a backend's own, with which it is freed. */
export function extensionOf(wasm: WasmModule): Extension {
  compiled ??= compileBinary();
  wasm.extension ??= new Extension(compiled);
  return wasm.extension;
}

const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;

/** A view that is good until the next call into the module. */
const bytesAt = ({ words }: Extension, word: number, length?: number) =>
  new Uint8Array(words.buffer, word * WORD_BYTES, length);

function textAt(extension: Extension, word: number): string {
  const bytes = bytesAt(extension, word);
  return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
}

export function rowsOf(extension: Extension): Row[] {
  const lines = textAt(extension, extension.begin().kernelTable()).trim().split('\n');
  extension.end();
  return lines.map((line, index) => {
    const [name, ...parameters] = line.split(' ');
    return { index, name, parameters };
  });
}

function typesAt({ words }: Extension, first: number): TensorType[] {
  const types: TensorType[] = [];
  for (let at = first + 1; types.length < words[first]; ) {
    const dtype = DTYPES[words[at++]];
    const shape: number[] = [];
    for (let rank = words[at++]; rank > 0; rank--) shape.push(words[at++]);
    types.push({ dtype, shape });
  }
  return types;
}

/** Fills the array with the next plane of the results. */
export type ReadPlane = (bytes: Uint8Array) => void;

/** Makes the call that bindings/extension.h describes, and lets `takeResults` copy those out. */
export function call<Results>(
  extension: Extension,
  message: number[],
  planes: Uint8Array[],
  takeResults: (types: TensorType[], readPlane: ReadPlane) => Results,
): Results {
  const instance = extension.begin();
  const checked = (word: number) => {
    if (word === 0) throw new Error(textAt(extension, instance.causeAt()));
    return word;
  };
  const addInput = (bytes: number) => checked(instance.addInput(Math.ceil(bytes / WORD_BYTES)));
  try {
    const start = addInput(message.length * Float64Array.BYTES_PER_ELEMENT) * WORD_BYTES;
    new Float64Array(extension.words.buffer, start, message.length).set(message);
    for (const bytes of planes) bytesAt(extension, addInput(bytes.length), bytes.length).set(bytes);
    let output = 0;
    return takeResults(typesAt(extension, checked(instance.run())), (bytes) =>
      bytes.set(bytesAt(extension, instance.outputAt(output++), bytes.length)),
    );
  } finally {
    extension.end();
  }
}
