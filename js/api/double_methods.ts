// The chained methods of float64 and complex128 tensors. tfjs's own would turn the number in
// `x.mul(0.1)` into float32, and then refuse to mix the two dtypes.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { DType } from '../dtypes.js';
import { addDoubleMethod } from '../tfjs/doubles.js';
import type { BinaryMethod, ComparingMethod, TestingMethod, UnaryMethod } from './double_tensor.js';
import {
  isFinite as allFinite,
  equal,
  greater,
  greaterEqual,
  isNaN as isNan,
  less,
  lessEqual,
  notEqual,
  where,
} from './logic.js';
import {
  abs,
  add,
  atan2,
  ceil,
  clip,
  cos,
  cosh,
  div,
  erf,
  exp,
  expm1,
  floor,
  log,
  log1p,
  maximum,
  minimum,
  mod,
  mul,
  neg,
  pow,
  reciprocal,
  round,
  rsqrt,
  sigmoid,
  sign,
  sin,
  sinh,
  sqrt,
  square,
  sub,
  tan,
  tanh,
} from './math.js';
import type { Operand } from './operands.js';
import { matMul } from './products.js';
import { fft, ifft, irfft, rfft } from './spectral.js';
import { cast } from './tensors.js';

// biome-ignore format: one line for each kind of function
const UNARY: Record<UnaryMethod | TestingMethod, (x: Tensor) => Tensor> = {
  abs, neg, square, reciprocal, sqrt, rsqrt, exp, expm1, log, log1p,
  sigmoid, erf, sin, cos, tan, sinh, cosh, tanh,
  floor, ceil, round, sign,
  fft, ifft, rfft, irfft,
  isNaN: isNan, isFinite: allFinite,
};

// biome-ignore format: one line for each kind of function
const BINARY: Record<BinaryMethod | ComparingMethod, (a: Tensor, b: Operand) => Tensor> = {
  add, sub, mul, div, pow, mod, atan2, maximum, minimum,
  equal, notEqual, less, lessEqual, greater, greaterEqual,
};

export function installDoubleMethods(): void {
  for (const [name, f] of Object.entries(UNARY)) addDoubleMethod(name, f);
  for (const [name, f] of Object.entries(BINARY)) addDoubleMethod(name, f);
  addDoubleMethod('clipByValue', clip);
  addDoubleMethod('cast', (x, dtype: DType) => cast(x, dtype));
  addDoubleMethod('where', (x, condition: Operand, other: Operand) => where(condition, x, other));
  addDoubleMethod('matMul', (a, b: Operand, transposeA?: boolean, transposeB?: boolean) =>
    matMul(a, b, { transposeA, transposeB }),
  );
}
