// Operands broadcast. A result is complex if any operand is, and double if any tensor is.
import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { type Operand, runKernel } from './operands.js';

export const add = (a: Operand, b: Operand): Tensor => runKernel('add', 'Add', { a, b });
export const sub = (a: Operand, b: Operand): Tensor => runKernel('sub', 'Sub', { a, b });
export const mul = (a: Operand, b: Operand): Tensor => runKernel('mul', 'Multiply', { a, b });
export const div = (a: Operand, b: Operand): Tensor => runKernel('div', 'RealDiv', { a, b });
export const pow = (a: Operand, b: Operand): Tensor => runKernel('pow', 'Pow', { a, b });

export const real = (input: Operand): Tensor => runKernel('real', 'Real', { input });
export const imag = (input: Operand): Tensor => runKernel('imag', 'Imag', { input });
export const neg = (x: Operand): Tensor => runKernel('neg', 'Neg', { x });
export const conj = (x: Operand): Tensor => runKernel('conj', 'Conj', { x });
export const abs = (x: Operand): Tensor => runKernel('abs', 'Abs', { x });
export const angle = (x: Operand): Tensor => runKernel('angle', 'Angle', { x });
export const exp = (x: Operand): Tensor => runKernel('exp', 'Exp', { x });
export const log = (x: Operand): Tensor => runKernel('log', 'Log', { x });
export const sqrt = (x: Operand): Tensor => runKernel('sqrt', 'Sqrt', { x });
export const sin = (x: Operand): Tensor => runKernel('sin', 'Sin', { x });
export const cos = (x: Operand): Tensor => runKernel('cos', 'Cos', { x });
export const tan = (x: Operand): Tensor => runKernel('tan', 'Tan', { x });
export const sinh = (x: Operand): Tensor => runKernel('sinh', 'Sinh', { x });
export const cosh = (x: Operand): Tensor => runKernel('cosh', 'Cosh', { x });
export const tanh = (x: Operand): Tensor => runKernel('tanh', 'Tanh', { x });

/** `magnitude * exp(i * phase)`. */
export function polar(magnitude: Operand, phase: Operand): Tensor {
  return runKernel('polar', 'Polar', { abs: magnitude, angle: phase });
}

export interface MatMulOptions {
  transposeA?: boolean;
  transposeB?: boolean;
  /** The conjugate transpose. */
  adjointA?: boolean;
  adjointB?: boolean;
}

/** The matrix product over the last two axes; the others broadcast. */
export function matMul(a: Operand, b: Operand, options: MatMulOptions = {}): Tensor {
  const { transposeA, transposeB, adjointA, adjointB } = options;
  activeBackend('matMul');
  if ((transposeA && adjointA) || (transposeB && adjointB)) {
    throw new Error('matMul: an operand can be transposed or adjoint, not both.');
  }
  const attrs = {
    transposeA: Boolean(transposeA || adjointA),
    transposeB: Boolean(transposeB || adjointB),
  };
  return tidy(() =>
    runKernel(
      'matMul',
      'BatchMatMul',
      { a: adjointA ? conj(a) : a, b: adjointB ? conj(b) : b },
      attrs,
    ),
  );
}
