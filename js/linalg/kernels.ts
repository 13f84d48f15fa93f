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
import { BACKEND_NAME } from '../current_backend.js';
import { type DType, isComplex } from '../dtypes.js';
import { DTYPES } from '../runtime/protocol.js';
import { run } from '../tfjs/engine.js';
import { dtypeToRead } from '../tfjs/labels.js';
import { FUNCTIONS, type FunctionName, type LinalgModule, withModule } from './module.js';

/** The one option that a function has, if any. */
const FLAGS: Partial<Record<FunctionName, string>> = {
  solveTriangular: 'lower',
  qr: 'complete',
  svd: 'fullMatrices',
};

const WITH_RIGHT_SIDE: FunctionName[] = ['solve', 'solveTriangular', 'lstsq'];

const kernelNameOf = (name: FunctionName) => name[0].toUpperCase() + name.slice(1);

const planesOf = (dtype: DType) => (isComplex(dtype) ? [0, 1] : [0]);

function copyIn(backend: BackendWasm, x: TensorInfo, to: LinalgModule): void {
  const stored = backend.store.find(x.dataId, 'read');
  const dtype = dtypeToRead(x.dtype, stored.dtype);
  if (dtype === 'string') throw new Error('it takes numbers, not strings');
  const type = to.type();
  const mostAxes = type.length - 2;
  if (x.shape.length > mostAxes) throw new Error(`rank ${x.shape.length} is above ${mostAxes}`);
  type.set([DTYPES.indexOf(dtype), x.shape.length, ...x.shape]);
  if (!to.push()) throw new Error(to.error());
  const handle = backend.store.handleOf(stored);
  for (const plane of planesOf(dtype))
    to.bytesOf(to.count() - 1, plane).set(backend.wasm.bytesOf(handle, plane));
}

/** Copies all of the results, or none if memory runs out. */
function copyOut(from: LinalgModule, { wasm, store, forExtensions }: BackendWasm): TensorInfo[] {
  const results: { handle: number; dtype: DType; shape: number[] }[] = [];
  for (let index = 0; index < from.count(); index++) {
    from.loadType(index);
    const type = from.type();
    const [dtype, shape] = [DTYPES[type[0]], Array.from(type.subarray(2, 2 + type[1]))];
    const handle = wasm.allocate(type[0], util.sizeFromShape(shape));
    if (handle < 0) {
      for (const result of results) wasm.release(result.handle);
      throw new Error('out of memory');
    }
    results.push({ handle, dtype, shape });
    for (const plane of planesOf(dtype))
      wasm.bytesOf(handle, plane).set(from.bytesOf(index, plane));
  }
  return results.map(({ handle, dtype, shape }) =>
    forExtensions.outputOf(store.add({ dtype, refCount: 1, handle }), shape, dtype),
  );
}

function kernelOf(name: FunctionName): KernelFunc {
  const parameters = WITH_RIGHT_SIDE.includes(name) ? ['a', 'b'] : ['a'];
  return ({ backend, inputs, attrs }) => {
    const ours = backend as BackendWasm;
    try {
      return withModule(ours.runtime, (wasm) => {
        for (const parameter of parameters) copyIn(ours, inputs[parameter] as TensorInfo, wasm);
        if (!wasm[name](Boolean(attrs?.[FLAGS[name] ?? '']))) throw new Error(wasm.error());
        const outputs = copyOut(wasm, ours);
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
