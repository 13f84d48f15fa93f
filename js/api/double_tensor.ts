// The type of a float64 or complex128 tensor. double_methods.ts supplies its methods.
import type { DataTypeMap, Rank, Tensor } from '@tensorflow/tfjs-core';
import type { DType } from '../dtypes.js';
import type { Operand } from './operands.js';

// biome-ignore format: one line for each kind of function
export type UnaryMethod =
  | 'abs' | 'neg' | 'square' | 'reciprocal' | 'sqrt' | 'rsqrt' | 'exp' | 'expm1' | 'log' | 'log1p'
  | 'sigmoid' | 'erf' | 'sin' | 'cos' | 'tan' | 'sinh' | 'cosh' | 'tanh'
  | 'floor' | 'ceil' | 'round' | 'sign'
  | 'fft' | 'ifft' | 'rfft' | 'irfft';
export type BinaryMethod =
  'add' | 'sub' | 'mul' | 'div' | 'pow' | 'mod' | 'atan2' | 'maximum' | 'minimum';
export type ComparingMethod =
  'equal' | 'notEqual' | 'less' | 'lessEqual' | 'greater' | 'greaterEqual';
export type TestingMethod = 'isNaN' | 'isFinite';

interface OtherMethods<R extends Rank> {
  data<D extends DType = 'float64'>(): Promise<DataTypeMap[D]>;
  dataSync<D extends DType = 'float64'>(): DataTypeMap[D];
  clipByValue(low: Operand, high: Operand): DoubleTensor<R>;
  matMul(b: Operand, transposeA?: boolean, transposeB?: boolean): DoubleTensor;
  /** This tensor where the condition holds, and `other` elsewhere. */
  where(condition: Operand, other: Operand): DoubleTensor;
}

/** Its data is a Float64Array, and its chained methods are this package's functions. */
export type DoubleTensor<R extends Rank = Rank> = OtherMethods<R> & {
  [Name in UnaryMethod]: () => DoubleTensor<R>;
} & { [Name in BinaryMethod]: (b: Operand) => DoubleTensor } & {
  [Name in ComparingMethod]: (b: Operand) => Tensor;
} & { [Name in TestingMethod]: () => Tensor<R> } & Tensor<R>;
