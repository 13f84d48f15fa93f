// Makes each function of the module a tfjs kernel: copies in, runs, and copies out.
import {
  getKernel,
  type KernelFunc,
  registerKernel,
  type Tensor,
  type TensorInfo,
  util,
} from '@tensorflow/tfjs-core';
import type { BackendWasm } from '../backend.js';
import { type DType, isComplex } from '../dtypes.js';
import { DTYPES } from '../runtime/protocol.js';
import { BACKEND_NAME, run } from '../tfjs/engine.js';
import { dtypeToRead } from '../tfjs/labels.js';
import {
  FUNCTIONS,
  type FunctionName,
  type LinalgModule,
  type TensorType,
  withModule,
} from './module.js';

/** The one option that a function has, if any. */
const OPTIONS: Partial<Record<FunctionName, string>> = {
  solveTriangular: 'lower',
  qr: 'complete',
  svd: 'fullMatrices',
  vanishingTerms: 'weighting',
};

const WITH_TWO_OPERANDS: FunctionName[] = ['solve', 'solveTriangular', 'lstsq', 'vanishingTerms'];

const kernelNameOf = (name: FunctionName) => name[0].toUpperCase() + name.slice(1);

const planesOf = (dtype: DType) => (isComplex(dtype) ? [0, 1] : [0]);

function copyIn({ wasm, store }: BackendWasm, x: TensorInfo, to: LinalgModule): void {
  const stored = store.find(x.dataId, 'read');
  const dtype = dtypeToRead(x.dtype, stored.dtype);
  if (dtype === 'string') throw new Error('it takes numbers, not strings');
  const index = to.push({ dtype, shape: x.shape });
  for (const plane of planesOf(dtype)) {
    const bytes = wasm.bytesOf(store.handleOf(stored, dtype), plane);
    to.plane(index, plane, bytes.length).set(bytes);
  }
}

/** Copies the results into the backend's heap. If memory runs out, it keeps none of them. */
function copyOut(from: LinalgModule, types: TensorType[], backend: BackendWasm): TensorInfo[] {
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
    for (const plane of planesOf(dtype)) {
      const bytes = wasm.bytesOf(handle, plane);
      bytes.set(from.plane(index, plane, bytes.length));
    }
    return forExtensions.outputOf(store.add({ dtype, refCount: 1, handle }), shape, dtype);
  });
}

function kernelOf(name: FunctionName): KernelFunc {
  const parameters = WITH_TWO_OPERANDS.includes(name) ? ['a', 'b'] : ['a'];
  return ({ backend, inputs, attrs }) => {
    const ours = backend as BackendWasm;
    try {
      return withModule(ours.runtime, (module) => {
        for (const parameter of parameters) copyIn(ours, inputs[parameter] as TensorInfo, module);
        const types = module.run(name, Number(attrs?.[OPTIONS[name] ?? ''] ?? 0));
        const outputs = copyOut(module, types, ours);
        return outputs.length === 1 ? outputs[0] : outputs;
      });
    } catch (error) {
      const cause = (error as Error).message.replace(/^read: |\.$/g, '');
      throw new Error(`${name}: ${cause}.`);
    }
  };
}

/** Does nothing the second time. */
export function registerKernels(): void {
  if (getKernel(kernelNameOf('solve'), BACKEND_NAME)) return;
  for (const name of FUNCTIONS) {
    const kernelFunc = kernelOf(name);
    registerKernel({ kernelName: kernelNameOf(name), backendName: BACKEND_NAME, kernelFunc });
  }
}

/** Runs a function's kernel through the engine. */
export function runFunction<Result extends Tensor | Tensor[] = Tensor>(
  name: FunctionName,
  inputs: { a: Tensor; b?: Tensor },
  attrs: object = {},
): Result {
  return run<Result>(kernelNameOf(name), inputs as Record<string, Tensor>, attrs);
}
