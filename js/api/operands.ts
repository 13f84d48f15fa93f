// Turns what users pass as operands into tensors.
import { type Rank, Tensor, type TensorLike, tensor, tidy } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { complexDTypeOf, type DType, isDouble, type NumericDType } from '../dtypes.js';
import { tensorOf } from '../tfjs/doubles.js';
import { isUnderTape, run } from '../tfjs/engine.js';
import { bytesOf } from '../transfer.js';
import {
  allOf,
  dtypeOfTypedArray,
  firstLeafOf,
  isText,
  type Parsed,
  type PlainValues,
  parseValues,
  roundedTo,
} from './values.js';

export type Operand<R extends Rank = Rank> = Tensor<R> | PlainValues | TensorLike;

/** A tensor of little-endian bytes, which must be as many as its shape needs. */
export function tensorFromBytes(
  caller: string,
  bytes: Uint8Array,
  shape: number[],
  dtype: DType,
): Tensor {
  return tensorOf(activeBackend(caller).store.addBytes(bytes, dtype), shape, dtype);
}

/**
 * The dtype of a tensor, a typed array, or the first typed array in a nested array. Plain numbers
 * have none.
 */
export function ownDTypeOf(operand: Operand): DType | undefined {
  if (operand instanceof Tensor) return operand.dtype;
  const first = firstLeafOf(operand);
  return ArrayBuffer.isView(first) ? dtypeOfTypedArray(first) : undefined;
}

/** The dtype for plain numbers, given the dtypes of the operands that have their own. */
export type NumberDType = (numbers: Parsed, beside: DType[]) => NumericDType;

/**
 * By default, plain numbers take the precision of the other operands, and whole ones become int32
 * beside an int32.
 */
export const besideOthers: NumberDType = ({ flat, isComplex }, beside) => {
  if (beside.some(isDouble)) return 'float64';
  const mayBeWhole = beside.includes('int32') && !isComplex;
  return mayBeWhole && allOf(flat, (value) => (value | 0) === value) ? 'int32' : 'float32';
};

function toTensors(caller: string, operands: Operand[], numberDType: NumberDType): Tensor[] {
  const given = operands.map((operand) => {
    if (operand instanceof Tensor) return operand;
    return isText(operand) ? tensor(operand as string[]) : parseValues(caller, operand);
  });
  const beside = given.flatMap(({ dtype }) => dtype ?? []);
  return given.map((values) => {
    if (values instanceof Tensor) return values;
    const part = values.dtype ?? numberDType(values, beside);
    const dtype = values.isComplex ? complexDTypeOf(part) : part;
    return tensorFromBytes(
      caller,
      bytesOf(roundedTo(caller, values.flat, dtype)),
      values.shape,
      dtype,
    );
  });
}

/** Runs `body` in a `tidy`, on the operands as tensors. `caller` is the name for errors. */
export function withTensors<Result extends Tensor | Tensor[] = Tensor>(
  caller: string,
  operands: Operand[],
  body: (tensors: Tensor[]) => Result,
  numberDType = besideOthers,
): Result {
  activeBackend(caller);
  return tidy(caller, () => body(toTensors(caller, operands, numberDType)));
}

/** Runs a kernel on operands that need not be tensors yet. `caller` is the name for errors. */
export function runKernel<R extends Rank = Rank>(
  caller: string,
  kernel: string,
  operands: Record<string, Operand>,
  attrs: object = {},
  numberDType = besideOthers,
): Tensor<R> {
  const given = Object.values(operands);
  // Tensors need no conversion, so `tidy` can be skipped, unless the tape needs its scope to save
  // tensors in.
  if (given.every((operand) => operand instanceof Tensor) && !isUnderTape()) {
    activeBackend(caller);
    return run(kernel, operands as Record<string, Tensor>, attrs);
  }
  const runOn = (tensors: Tensor[]) => {
    const inputs = Object.keys(operands).map((name, i) => [name, tensors[i]]);
    return run<Tensor<R>>(kernel, Object.fromEntries(inputs), attrs);
  };
  return withTensors(caller, given, runOn, numberDType);
}
