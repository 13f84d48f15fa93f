import type { Rulebook } from '../tfjs/tape.js';
import { LINEAR_ELEMENTWISE, NONLINEAR_ELEMENTWISE } from './elementwise.js';
import { MOVEMENT } from './movement.js';
import { PRODUCTS } from './products.js';
import { LINEAR_REDUCTIONS, NONLINEAR_REDUCTIONS } from './reduction.js';
import type { Rule, Rules } from './rule.js';
import { SIGNAL } from './signal.js';
import { TRANSFORMS } from './transforms.js';

const LINEAR_RULES: Rules = {
  ...LINEAR_ELEMENTWISE,
  ...LINEAR_REDUCTIONS,
  ...MOVEMENT,
  ...TRANSFORMS,
};

const RULES: Rules = {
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

export const RULEBOOK: Rulebook = {
  ruleFor: (kernel) => RULES[kernel] as Rule | undefined,
  isLinear: (kernel) => kernel in LINEAR_RULES,
  replacesStock(kernel, attrs: { dataFormat?: unknown }) {
    if (kernel === 'DepthwiseConv2dNative') return (attrs.dataFormat ?? 'NHWC') !== 'NHWC';
    return BEYOND_CORE.has(kernel);
  },
};
