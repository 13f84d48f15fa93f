import { Tensor, type TensorLike, tensor, tidy } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { arrayTypeOf, type DType, isDouble } from '../dtypes.js';
import { tensorOf } from '../tfjs/doubles.js';
import { isUnderTape, run } from '../tfjs/engine.js';
import { bytesOf } from '../transfer.js';

export interface ComplexNumber {
  re: number;
  im: number;
}

export type Operand = Tensor | number | ComplexNumber | TensorLike;

/** A tensor of little-endian bytes, which must be as many as its shape needs. */
export function tensorFromBytes(
  caller: string,
  bytes: Uint8Array,
  shape: number[],
  dtype: DType,
): Tensor {
  return tensorOf(activeBackend(caller).store.addBytes(bytes, dtype), shape, dtype);
}

function isComplexNumber(value: unknown): value is ComplexNumber {
  const { re, im } = (value ?? {}) as Partial<ComplexNumber>;
  return typeof re === 'number' && typeof im === 'number';
}

/** A number takes the precision of the tensors beside it, and stays whole beside integers. */
function toTensor(caller: string, operand: Operand, beside: Tensor[]): Tensor {
  if (operand instanceof Tensor) return operand;
  const isWide = beside.some(({ dtype }) => isDouble(dtype));
  const scalar = (values: number[], dtype: DType) =>
    tensorFromBytes(caller, bytesOf(new (arrayTypeOf(dtype))(values)), [], dtype);
  if (isComplexNumber(operand))
    return scalar([operand.re, operand.im], isWide ? 'complex128' : 'complex64');
  if (typeof operand === 'number') {
    const isWhole = (operand | 0) === operand && beside.some(({ dtype }) => dtype === 'int32');
    return scalar([operand], isWide ? 'float64' : isWhole ? 'int32' : 'float32');
  }
  if (operand instanceof Float64Array)
    return tensorFromBytes(caller, bytesOf(operand), [operand.length], 'float64');
  if (Array.isArray(operand) || ArrayBuffer.isView(operand)) return tensor(operand);
  throw new Error(`${caller}: an operand must be a tensor, a number or {re, im}, not ${operand}.`);
}

/** Runs a kernel on operands that need not be tensors yet. `caller` is the name for errors. */
export function runKernel(
  caller: string,
  kernel: string,
  operands: Record<string, Operand>,
  attrs: object = {},
): Tensor {
  activeBackend(caller);
  const given = Object.values(operands);
  const tensors = given.filter((operand) => operand instanceof Tensor);
  // The tape needs a scope to save tensors in; otherwise there may be nothing to tidy away.
  if (tensors.length === given.length && !isUnderTape())
    return run(kernel, operands as Record<string, Tensor>, attrs);
  return tidy(caller, () => {
    const inputs = Object.entries(operands).map(([name, operand]) => [
      name,
      toTensor(caller, operand, tensors),
    ]);
    return run(kernel, Object.fromEntries(inputs), attrs);
  });
}
