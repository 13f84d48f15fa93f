// No kernel reads a double as something else. The cases' values have more bits than float32 holds,
// and their tolerances are a few roundings of a double.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { intsOf, isDouble } from './support/arrays.mjs';
import {
  assertResults,
  caseOf,
  involves,
  isRefusal,
  KERNELS,
  resultsOf,
  withCase,
} from './support/trial.mjs';

const DOUBLES = ['float64', 'complex128'];
const SEEDS = 12;

/** Their double inputs can be coordinates, coefficients or just a shape, which leave the result's dtype alone. */
const TYPED_BY_ONE_INPUT =
  /^(Resize.*Grad|NonMaxSuppressionV5|Lfilter|Sosfilt|Upfirdn|WeightedGather)$/;

/** These refuse operands whose dtypes differ. */
const NEEDS_ONE_DTYPE =
  /^(Concat|Pack|Ragged(Range|TensorToTensor)|SparseFillEmptyRows|SparseToDense|TensorScatter.*)$/;

const PAGE = readFileSync('docs/limits.md', 'utf8');

/** Whether the manual's table of dtypes says that the kernel takes this one. */
function isDocumented(name, dtype) {
  const [, dtypes] = PAGE.split('## Dtypes of each kernel')[1].match(
    new RegExp(`^\\|([^|]+)\\|.*\\b${name}\\b`, 'm'),
  );
  return dtypes.includes(dtype);
}

/** Returns whether values were compared. A refusal must name one of the `refusable` dtypes. */
function assertRightOrRefused(name, trial, refusable) {
  let results;
  try {
    results = resultsOf(name, trial);
  } catch (error) {
    if (refusable.some((dtype) => isRefusal(error, name, dtype))) return false;
    throw error;
  }
  assertResults(results, trial);
  return true;
}

/** In the narrowest dtype that holds its values. */
function narrowed(x) {
  if (Array.isArray(x)) return x.map(narrowed);
  if (!isDouble(x.dtype)) return x;
  const im = x.im?.some((value) => !Object.is(value, 0)) ? x.im : undefined;
  const fits = [...x.re, ...(im ?? [])].every((value) => Math.fround(value) === value);
  const [real, complex] = fits ? ['float32', 'complex64'] : DOUBLES;
  return { ...x, im, dtype: im ? complex : real };
}

/** Runs the kernel's cases that have this dtype, and returns how many had their values compared. */
function countRightCases(name, dtype) {
  const isTaken = isDocumented(name, dtype);
  const refusable = isTaken ? [] : [dtype];
  const refusableIfMixed = isTaken && !NEEDS_ONE_DTYPE.test(name) ? [] : [...DOUBLES, 'complex64'];
  let count = 0;
  for (let seed = 0; seed < SEEDS; seed++) {
    withCase(name, dtype, seed, seed % 2 ? 'small' : 'plain', (trial) => {
      if (involves(trial, dtype) && assertRightOrRefused(name, trial, refusable)) count++;
    });
    if (TYPED_BY_ONE_INPUT.test(name)) continue;
    withCase(name, dtype, seed, 'mixed', (trial) => {
      for (const [key, x] of Object.entries(trial.inputs)) trial.inputs[key] = narrowed(x);
      if (involves(trial, dtype)) assertRightOrRefused(name, trial, refusableIfMixed);
    });
  }
  return count;
}

for (const name of KERNELS) {
  for (const dtype of DOUBLES) {
    const isTaken = isDocumented(name, dtype);
    test(`${name} ${isTaken ? 'computes in' : 'refuses'} ${dtype}`, () => {
      assert.equal(countRightCases(name, dtype) > 0, isTaken);
      const trial = caseOf(name, dtype, 1, 'plain');
      assert(involves(trial, dtype), `its case has no ${dtype}`);
      if (isTaken) return;
      assert.throws(
        () => resultsOf(name, trial),
        (error) => isRefusal(error, name, dtype),
      );
    });
  }
}

test('max pooling refuses integers that it would round', () => {
  const poolOf = (value) =>
    resultsOf('MaxPool', {
      inputs: { x: intsOf([value, 0], [1, 1, 2, 1]) },
      attrs: { filterSize: [1, 2], strides: 1, pad: 'valid' },
    });
  assert.deepEqual([...poolOf(2 ** 24)[0].re], [2 ** 24]);
  assert.throws(() => poolOf(2 ** 24 + 1), /MaxPool: .*int32 .*16777217/);
});

test('a result that went through float32 would be noticed', () => {
  for (const name of ['Add', 'Sin', 'Sum', 'BatchMatMul', 'FFTN', 'ResizeBilinear', 'Transpose']) {
    const trial = caseOf(name, 'float64', 1, 'plain');
    const results = resultsOf(name, trial).map((x) => ({ ...x, re: x.re.map(Math.fround) }));
    assert.throws(() => assertResults(results, trial), /re\[\d+\] is/, name);
  }
});
