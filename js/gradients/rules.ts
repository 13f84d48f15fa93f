import type { Rulebook } from '../tfjs/tape.js';
import { CONVOLUTION } from './convolution.js';
import { ACTIVATIONS, ELEMENTARY } from './elementary.js';
import { LINEAR_ELEMENTWISE, NONLINEAR_ELEMENTWISE } from './elementwise.js';
import { FILTERS, RESAMPLING } from './filters.js';
import { IMAGE } from './image.js';
import { INDEXING } from './indexing.js';
import { MOVEMENT } from './movement.js';
import { NORMALIZATION } from './normalization.js';
import { PRODUCTS } from './products.js';
import { LINEAR_REDUCTIONS, NONLINEAR_REDUCTIONS } from './reduction.js';
import type { Rule, Rules } from './rule.js';
import { FRAMES, SPECTROGRAMS } from './spectrograms.js';
import { TRANSFORMS } from './transforms.js';

const LINEAR_RULES: Rules = {
  ...LINEAR_ELEMENTWISE,
  ...LINEAR_REDUCTIONS,
  ...MOVEMENT,
  ...INDEXING,
  ...TRANSFORMS,
  ...FRAMES,
  ...RESAMPLING,
};

const RULES: Rules = {
  ...LINEAR_RULES,
  ...NONLINEAR_ELEMENTWISE,
  ...ELEMENTARY,
  ...ACTIVATIONS,
  ...NONLINEAR_REDUCTIONS,
  ...NORMALIZATION,
  ...PRODUCTS,
  ...CONVOLUTION,
  ...IMAGE,
  ...SPECTROGRAMS,
  ...FILTERS,
};

export const RULEBOOK: Rulebook = {
  ruleFor: (kernel) => RULES[kernel] as Rule | undefined,
  isLinear: (kernel) => kernel in LINEAR_RULES,
  add: (rules) => Object.assign(RULES, rules),
};
