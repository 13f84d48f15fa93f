// ONNX's element types, and the dtypes of the tensors that hold them.
import { TensorProto_DataType as DataType } from 'onnx-buf';
import { allOf } from '../api/values.js';
import type { NumericDType } from '../dtypes.js';
import { refuse } from './errors.js';

export interface ElementType {
  /** As NumPy has it. */
  name: string;
  /** An integer that does not fit in int32 is held as float64 instead. */
  dtype: NumericDType;
  /** For an integer type: its least value, and how many values it has. */
  integers?: { low: number; count: number };
}

function integerType(bits: number, isSigned: boolean): ElementType {
  const integers = { low: isSigned ? -(2 ** (bits - 1)) : 0, count: 2 ** bits };
  return { name: `${isSigned ? '' : 'u'}int${bits}`, dtype: 'int32', integers };
}

export const FLOAT32: ElementType = { name: 'float32', dtype: 'float32' };
export const FLOAT64: ElementType = { name: 'float64', dtype: 'float64' };
export const BOOL: ElementType = { name: 'bool', dtype: 'bool' };
export const UINT8 = integerType(8, false);
export const INT32 = integerType(32, true);
export const INT64 = integerType(64, true);

/** Weights that only an integer product can read. No file has this type. */
export const PACKED: ElementType = { name: 'packed weights', dtype: 'int32' };

const TYPES: Partial<Record<number, ElementType>> = {
  [DataType.FLOAT]: FLOAT32,
  [DataType.DOUBLE]: FLOAT64,
  [DataType.FLOAT16]: { name: 'float16', dtype: 'float32' },
  [DataType.BFLOAT16]: { name: 'bfloat16', dtype: 'float32' },
  [DataType.BOOL]: BOOL,
  [DataType.INT8]: integerType(8, true),
  [DataType.UINT8]: UINT8,
  [DataType.INT16]: integerType(16, true),
  [DataType.UINT16]: integerType(16, false),
  [DataType.INT32]: INT32,
  [DataType.UINT32]: integerType(32, false),
  [DataType.INT64]: INT64,
  [DataType.UINT64]: integerType(64, false),
};

export function elementTypeOf(code: number): ElementType {
  return TYPES[code] ?? refuse(`the element type ${DataType[code] ?? code} is not supported`);
}

export const isFloat = (type: ElementType): boolean => !type.integers && type !== BOOL;

export const isByte = ({ integers }: ElementType): boolean => integers?.count === 256;

export const isUnsigned = ({ integers }: ElementType): boolean => integers?.low === 0;

/** Whether it has integers that int32 lacks. */
export const isWide = ({ integers }: ElementType): boolean =>
  integers !== undefined && integers.low + integers.count > 2 ** 31;

/** The dtype that holds these values of the type. */
export function dtypeFor(type: ElementType, values: ArrayLike<number>): NumericDType {
  return type.integers && !allOf(values, (value) => (value | 0) === value) ? 'float64' : type.dtype;
}
