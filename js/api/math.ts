// Operands broadcast. A result is complex if any operand is, and double if any tensor is.

import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { isInteger } from '../dtypes.js';
import { run } from '../tfjs/engine.js';
import { binary, exactBinary, type Unary, unary } from './elementwise.js';
import {
  besideOthers,
  type NumberDType,
  type Operand,
  runKernel,
  withTensors,
} from './operands.js';
import { allOf } from './values.js';

/** A negative power of an integer is a fraction, which int32 would drop. */
const fractionalIfNegative: NumberDType = (numbers, beside) => {
  const usual = besideOthers(numbers, beside);
  return usual === 'int32' && !allOf(numbers.flat, (value) => value >= 0) ? 'float32' : usual;
};

export const add = /* @__PURE__ */ exactBinary('add', 'Add');
export const sub = /* @__PURE__ */ exactBinary('sub', 'Sub');
export const mul = /* @__PURE__ */ binary('mul', 'Multiply');
export const div = /* @__PURE__ */ binary('div', 'RealDiv');
export const pow = /* @__PURE__ */ binary('pow', 'Pow', fractionalIfNegative);
export const mod = /* @__PURE__ */ exactBinary('mod', 'Mod');
export const atan2 = /* @__PURE__ */ binary('atan2', 'Atan2');
export const maximum = /* @__PURE__ */ binary('maximum', 'Maximum');
export const minimum = /* @__PURE__ */ binary('minimum', 'Minimum');

export const real = /* @__PURE__ */ unary('real', 'Real', 'input');
export const imag = /* @__PURE__ */ unary('imag', 'Imag', 'input');
export const neg = /* @__PURE__ */ unary('neg', 'Neg');
export const conj = /* @__PURE__ */ unary('conj', 'Conj');
export const abs = /* @__PURE__ */ unary('abs', 'Abs');
export const angle = /* @__PURE__ */ unary('angle', 'Angle');

/** The squared magnitude, which is real. */
export const abs2 = /* @__PURE__ */ unary('abs2', 'Abs2');

export const square = /* @__PURE__ */ unary('square', 'Square');
export const reciprocal = /* @__PURE__ */ unary('reciprocal', 'Reciprocal');
export const sqrt = /* @__PURE__ */ unary('sqrt', 'Sqrt');
export const rsqrt = /* @__PURE__ */ unary('rsqrt', 'Rsqrt');
export const exp = /* @__PURE__ */ unary('exp', 'Exp');
export const expm1 = /* @__PURE__ */ unary('expm1', 'Expm1');
export const log = /* @__PURE__ */ unary('log', 'Log');
export const log1p = /* @__PURE__ */ unary('log1p', 'Log1p');
export const log2 = /* @__PURE__ */ unary('log2', 'Log2');
export const log10 = /* @__PURE__ */ unary('log10', 'Log10');
export const sigmoid = /* @__PURE__ */ unary('sigmoid', 'Sigmoid');
export const erf = /* @__PURE__ */ unary('erf', 'Erf');
export const sin = /* @__PURE__ */ unary('sin', 'Sin');
export const cos = /* @__PURE__ */ unary('cos', 'Cos');
export const tan = /* @__PURE__ */ unary('tan', 'Tan');
export const sinh = /* @__PURE__ */ unary('sinh', 'Sinh');
export const cosh = /* @__PURE__ */ unary('cosh', 'Cosh');
export const tanh = /* @__PURE__ */ unary('tanh', 'Tanh');

/** Integers are left as they are, because some kernels would round them to float32. */
function rounding(name: string, kernel: string): Unary {
  return checked<Unary>(`${name}(x)`, (operand) =>
    withTensors(name, [operand], ([x]) => run(isInteger(x.dtype) ? 'Identity' : kernel, { x })),
  );
}

export const floor = /* @__PURE__ */ rounding('floor', 'Floor');
export const ceil = /* @__PURE__ */ rounding('ceil', 'Ceil');
/** Halves go to the even neighbour. */
export const round = /* @__PURE__ */ rounding('round', 'Round');

/** -1, 0 or 1. NaN stays NaN, where tfjs's own `sign` gives 0. */
export const sign = /* @__PURE__ */ checked<Unary>('sign(x)', (operand) =>
  withTensors('sign', [operand], ([x]) => {
    const signs = run('Sign', { x });
    return run('Select', { condition: run('IsNan', { x }), t: x, e: signs });
  }),
);

/** `minimum(maximum(x, low), high)`, so the bounds may be arrays or tensors. */
export const clip = /* @__PURE__ */ checked(
  'clip(x, low, high)',
  <R extends Rank = Rank>(x: Operand, low: Operand, high: Operand): Tensor<R> =>
    withTensors('clip', [x, low, high], ([a, b, c]) => minimum(maximum(a, b), c)),
);

/** `magnitude * exp(i * phase)`. */
export const polar = /* @__PURE__ */ checked(
  'polar(magnitude, phase)',
  <R extends Rank = Rank>(magnitude: Operand, phase: Operand): Tensor<R> =>
    runKernel('polar', 'Polar', { abs: magnitude, angle: phase }),
);
