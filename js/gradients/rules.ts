import type { Rulebook } from '../tfjs/tape.js';
import { CONVOLUTION } from './convolution.js';
import { ACTIVATIONS, ELEMENTARY } from './elementary.js';
import { ELEMENTWISE, SHAPE_ONLY_ELEMENTWISE } from './elementwise.js';
import { FILTERS, RESAMPLING } from './filters.js';
import { IMAGE } from './image.js';
import { INDEXING, SHAPE_ONLY_INDEXING } from './indexing.js';
import { MOVEMENT } from './movement.js';
import { NORMALIZATION } from './normalization.js';
import { ORDER } from './order.js';
import { PRODUCTS } from './products.js';
import { REDUCTIONS, SHAPE_ONLY_REDUCTIONS } from './reduction.js';
import type { Rule, Rules } from './rule.js';
import { FRAMES, SPECTROGRAMS } from './spectrograms.js';
import { TRANSFORMS } from './transforms.js';

const SHAPE_ONLY_RULES: Rules = {
  ...SHAPE_ONLY_ELEMENTWISE,
  ...SHAPE_ONLY_REDUCTIONS,
  ...MOVEMENT,
  ...SHAPE_ONLY_INDEXING,
  ...TRANSFORMS,
  ...FRAMES,
  ...RESAMPLING,
};

const RULES: Rules = {
  ...SHAPE_ONLY_RULES,
  ...ELEMENTWISE,
  ...ELEMENTARY,
  ...ACTIVATIONS,
  ...REDUCTIONS,
  ...INDEXING,
  ...ORDER,
  ...NORMALIZATION,
  ...PRODUCTS,
  ...CONVOLUTION,
  ...IMAGE,
  ...SPECTROGRAMS,
  ...FILTERS,
};

export const RULEBOOK: Rulebook = {
  ruleFor: (kernel) => RULES[kernel] as Rule | undefined,
  readsOnlyShapes: (kernel) => kernel in SHAPE_ONLY_RULES,
  add: (rules) => Object.assign(RULES, rules),
};
