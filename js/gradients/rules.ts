import { LINEAR_ELEMENTWISE, NONLINEAR_ELEMENTWISE } from './elementwise.js';
import { MOVEMENT } from './movement.js';
import { PRODUCTS } from './products.js';
import { LINEAR_REDUCTIONS, NONLINEAR_REDUCTIONS } from './reduction.js';
import type { Rules } from './rule.js';
import { SIGNAL } from './signal.js';
import { TRANSFORMS } from './transforms.js';

/** These read only the shapes of float and complex tensors, so the tape need not keep their values. */
export const LINEAR_RULES: Rules = {
  ...LINEAR_ELEMENTWISE,
  ...LINEAR_REDUCTIONS,
  ...MOVEMENT,
  ...TRANSFORMS,
};

export const RULES: Rules = {
  ...LINEAR_RULES,
  ...NONLINEAR_ELEMENTWISE,
  ...NONLINEAR_REDUCTIONS,
  ...PRODUCTS,
  ...SIGNAL,
};

const BEYOND_CORE = new Set([
  ...['Real', 'Imag', 'Conj', 'Angle'],
  ...Object.keys({ ...TRANSFORMS, ...SIGNAL }),
]);

/** Whether a kernel needs a rule from here even when all its tensors are real. */
export function lacksStockGradient(kernel: string, attrs?: { dataFormat?: unknown }): boolean {
  if (kernel === 'DepthwiseConv2dNative') return (attrs?.dataFormat ?? 'NHWC') !== 'NHWC';
  return BEYOND_CORE.has(kernel);
}
