// Makes each row of the module's table a tfjs kernel, which copies in, runs, and copies out.
import { type KernelFunc, type Tensor, type TensorInfo, util } from '@tensorflow/tfjs-core';
import { cast } from '../api/tensors.js';
import type { BackendWasm } from '../backend.js';
import { activeBackend } from '../current_backend.js';
import { type DType, isComplex } from '../dtypes.js';
import type { KernelRow } from '../kernels/caller.js';
import { DTYPES, EXTENSION_ROW } from '../runtime/protocol.js';
import type { TensorType } from '../runtime/recording.js';
import { run } from '../tfjs/engine.js';
import { dtypeToRead } from '../tfjs/labels.js';
import { messageOf, type Options, packStep, type Step } from './messages.js';
import { call, extensionOf, type ReadPlane, type Row, rowsOf } from './module.js';

const kernelNameOf = (name: string) => name[0].toUpperCase() + name.slice(1);

const planesOf = (dtype: DType) => (isComplex(dtype) ? [0, 1] : [0]);

function operandOf({ store }: BackendWasm, x: TensorInfo): TensorType & { handle: number } {
  const stored = store.find(x.dataId, 'read');
  const dtype = dtypeToRead(x.dtype, stored.dtype);
  if (dtype === 'string') throw new Error('it takes numbers, not strings');
  return { dtype, shape: x.shape, handle: store.handleOf(stored, dtype) };
}

/** Copies the results into the backend's heap. If memory runs out, it keeps none of them. */
function copyOut(backend: BackendWasm, types: TensorType[], readPlane: ReadPlane): TensorInfo[] {
  const { wasm, store, forExtensions } = backend;
  const handles = types.map(({ dtype, shape }) =>
    wasm.allocate(DTYPES.indexOf(dtype), util.sizeFromShape(shape)),
  );
  if (handles.some((handle) => handle < 0)) {
    for (const handle of handles) if (handle >= 0) wasm._releaseTensor(handle);
    throw new Error('out of memory');
  }
  return types.map(({ dtype, shape }, index) => {
    const handle = handles[index];
    for (const plane of planesOf(dtype)) readPlane(wasm.bytesOf(handle, plane));
    return forExtensions.outputOf(store.add({ dtype, refCount: 1, handle }), shape, dtype);
  });
}

/**
 * Tells a recorder of a call, as one of the main module's row for extensions. That comes after the
 * call, because the row takes the types of the results. Without `outputs`, the call has failed.
 */
function report({ caller }: BackendWasm, step: Step, inputs: TensorInfo[], outputs?: TensorInfo[]) {
  const row = caller.rows.get(EXTENSION_ROW) as KernelRow;
  const onOutputs = caller.listener?.onCall(row, inputs, packStep(step));
  if (outputs) onOutputs?.(outputs);
}

function runRow(
  backend: BackendWasm,
  row: Row,
  named: Record<string, TensorInfo | undefined>,
  options: Options,
  errorPrefix: string,
): TensorInfo[] {
  const { wasm } = backend;
  const inputs = row.parameters.map((parameter) => named[parameter]).filter((x) => x !== undefined);
  const operands = inputs.map((x) => operandOf(backend, x));
  const message = messageOf(row, operands, named, options);
  // The views come after all the handles, since making one of those may grow the heap.
  const planes: Uint8Array[] = [];
  for (const { dtype, handle } of operands)
    for (const plane of planesOf(dtype)) planes.push(wasm.bytesOf(handle, plane));

  const step: Step = { operands, name: row.name, errorPrefix, message, results: [] };
  let outputs: TensorInfo[] | undefined;
  try {
    outputs = call(extensionOf(wasm), message, planes, (types, readPlane) => {
      step.results = types;
      return copyOut(backend, types, readPlane);
    });
    return outputs;
  } finally {
    if (backend.caller.listener) report(backend, step, inputs, outputs);
  }
}

function kernelOf(row: Row): KernelFunc {
  return ({ backend, inputs, attrs = {} }) => {
    const errorPrefix = String(attrs.errorPrefix ?? row.name);
    try {
      const outputs = runRow(backend as BackendWasm, row, inputs, attrs, errorPrefix);
      return outputs.length === 1 ? outputs[0] : outputs;
    } catch (error) {
      const cause = (error as Error).message.replace(/^read: |\.$/g, '');
      throw new Error(`${errorPrefix}: ${cause}.`);
    }
  };
}

let areRegistered = false;

/** The table is in the binary, so this waits for the first function that needs the module. */
function registerKernels(caller: string): void {
  const { wasm, forExtensions } = activeBackend(caller);
  let rows: Row[];
  try {
    rows = rowsOf(extensionOf(wasm));
  } catch (error) {
    throw new Error(`${caller}: ${(error as Error).message}`);
  }
  for (const row of rows) forExtensions.register(kernelNameOf(row.name), kernelOf(row), true);
  areRegistered = true;
}

/**
 * Runs a row's kernel through the engine. `attrs` has its options, and may have an `errorPrefix`
 * for an Error to start with in place of the row's name.
 */
export function runFunction<Result extends Tensor | Tensor[] = Tensor>(
  name: string,
  operands: Record<string, Tensor>,
  attrs: object = {},
): Result {
  if (!areRegistered) registerKernels(name);
  const inputs = { ...operands };
  // A program copies whole words to the module, and bools are single bytes.
  for (const key in inputs)
    if (inputs[key].dtype === 'bool') inputs[key] = cast(inputs[key], 'float32');
  return run<Result>(kernelNameOf(name), inputs, attrs);
}
