import { ELEMENTWISE } from './elementwise.mjs';
import { FILTERS } from './filters.mjs';
import { IMAGE } from './image.mjs';
import { INDEXING } from './indexing.mjs';
import { MATRIX } from './matrix.mjs';
import { MOVEMENT } from './movement.mjs';
import { ORDER } from './order.mjs';
import { REDUCTION } from './reduction.mjs';
import { SEARCH } from './search.mjs';
import { SPARSE } from './sparse.mjs';
import { SPECTRAL } from './spectral.mjs';
import { SPECTROGRAMS } from './spectrograms.mjs';
import { STRINGS } from './strings.mjs';
import { WINDOWS } from './windows.mjs';

/** For each kernel, a function from random draws and its name to a case: see support/trial.mjs. */
export const CASES = {
  ...ELEMENTWISE,
  ...FILTERS,
  ...IMAGE,
  ...INDEXING,
  ...MATRIX,
  ...MOVEMENT,
  ...ORDER,
  ...REDUCTION,
  ...SEARCH,
  ...SPARSE,
  ...SPECTRAL,
  ...SPECTROGRAMS,
  ...STRINGS,
  ...WINDOWS,
};
