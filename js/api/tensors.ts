import {
  tensor as coreTensor,
  type DataType,
  type Tensor,
  type TensorLike,
  util,
} from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { arrayTypeOf, type DType, isComplex, isDouble, isList } from '../dtypes.js';
import { bytesOf } from '../transfer.js';
import { type Operand, runKernel, tensorFromBytes } from './operands.js';

function shapeOf(values: unknown): number[] {
  return isList(values) ? [values.length, ...(values.length > 0 ? shapeOf(values[0]) : [])] : [];
}

function flatten(values: unknown, shape: number[], into: number[] = []): number[] {
  if (shape.length === 0 && (typeof values === 'number' || typeof values === 'boolean')) {
    into.push(Number(values));
  } else if (isList(values) && values.length === shape[0]) {
    const rowShape = shape.slice(1);
    for (let i = 0; i < values.length; i++) flatten(values[i], rowShape, into);
  } else {
    throw new Error('tensor: the values must be numbers, in rows of equal length.');
  }
  return into;
}

function holdsDoubles(values: unknown): boolean {
  return Array.isArray(values) ? holdsDoubles(values[0]) : values instanceof Float64Array;
}

/** As `tf.tensor`. A Float64Array defaults to float64, and complex dtypes take interleaved values. */
export function tensor(
  values: TensorLike | Float64Array | Float64Array[],
  shape?: number[],
  dtype?: DType,
): Tensor {
  activeBackend('tensor');
  const type = dtype ?? (holdsDoubles(values) ? 'float64' : undefined);
  if (type === undefined || !(isDouble(type) || isComplex(type))) {
    const narrowed = values instanceof Float64Array ? Array.from(values) : (values as TensorLike);
    return coreTensor(narrowed, shape, type as DataType | undefined);
  }

  const given = shapeOf(values);
  const flat = ArrayBuffer.isView(values) ? values : flatten(values, given);
  const parts = isComplex(type) ? 2 : 1;
  const dims =
    shape ?? given.map((extent, axis) => (axis === given.length - 1 ? extent / parts : extent));
  if (
    !dims.every((extent) => Number.isInteger(extent) && extent >= 0) ||
    util.sizeFromShape(dims) * parts !== flat.length
  ) {
    throw new Error(`tensor: ${flat.length} values do not fill shape [${dims}] of dtype ${type}.`);
  }
  const ArrayType = arrayTypeOf(type);
  return tensorFromBytes(
    'tensor',
    bytesOf(flat instanceof ArrayType ? flat : new ArrayType(flat)),
    dims,
    type,
  );
}

/** Broadcasts its parts; complex128 if either is float64. */
export function complex(real: Operand, imag: Operand): Tensor {
  return runKernel('complex', 'Complex', { real, imag });
}

export function zeros(shape: number[], dtype: DType = 'float32'): Tensor {
  return runKernel('zeros', 'Fill', {}, { shape, value: 0, dtype });
}

/** From complex to real keeps the real part. */
export function cast(x: Operand, dtype: DType): Tensor {
  return runKernel('cast', 'Cast', { x }, { dtype });
}
