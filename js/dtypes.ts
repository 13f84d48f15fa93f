import type { DataType } from '@tensorflow/tfjs-core';

// So that programs can write `x.dtype === 'float64'` and `x.dataSync<'float64'>()`.
declare module '@tensorflow/tfjs-core/dist/types.js' {
  interface DataTypeMap {
    float64: Float64Array;
    complex128: Float64Array;
  }
  interface SingleValueMap {
    float64: number;
    complex128: number;
  }
}

/** tfjs's dtypes, and the two of double precision. */
export type DType = DataType;
export type DoubleDType = 'float64' | 'complex128';
export type NumericDType = Exclude<DType, 'string'>;

/** A numeric tensor's values; complex ones interleaved. */
export type Values = Uint8Array | Int32Array | Float32Array | Float64Array;

/** Each string is an object on JavaScript's heap, and running out of that ends the process. */
export const MAX_STRINGS = 2 ** 24;

export const isComplex = (dtype: string): boolean =>
  dtype === 'complex64' || dtype === 'complex128';
export const isInteger = (dtype: string): boolean => dtype === 'int32' || dtype === 'bool';
export const isDouble = (dtype: string): boolean => dtype === 'float64' || dtype === 'complex128';

/** The real float dtype of the same precision. */
export const precisionOf = (dtype: string): 'float32' | 'float64' =>
  isDouble(dtype) ? 'float64' : 'float32';

/** The complex dtype of the same precision. */
export const complexDTypeOf = (dtype: string): 'complex64' | 'complex128' =>
  isDouble(dtype) ? 'complex128' : 'complex64';

interface ArrayType {
  new (length: number): Values;
  new (values: ArrayLike<number>): Values;
  new (buffer: ArrayBufferLike): Values;
  readonly BYTES_PER_ELEMENT: number;
}

/** The typed array for a dtype's values. Strings cross into WebAssembly as 32-bit ids. */
export function arrayTypeOf(dtype: DType): ArrayType {
  if (dtype === 'bool') return Uint8Array;
  if (dtype === 'int32' || dtype === 'string') return Int32Array;
  return isDouble(dtype) ? Float64Array : Float32Array;
}

export function bytesPerElement(dtype: DType): number {
  return arrayTypeOf(dtype).BYTES_PER_ELEMENT * (isComplex(dtype) ? 2 : 1);
}

/** Whether a value is an array or a typed array. */
export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
