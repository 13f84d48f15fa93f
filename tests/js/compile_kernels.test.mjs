// Every kernel as a program of one call, against the oracle of its differential test.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ag, tf } from './support/backend.mjs';
import { assertResults, dtypesOf, KERNELS, resultsOf, withCase } from './support/trial.mjs';

const ROUNDS = 8;

const RUN_OUTSIDE = /^(Draw|String|StaticRegex)/;
const SHAPED_BY_VALUES = /^(Unique|FindPeaks|NonMaxSuppression|Sparse(Fill|Segment)|Ragged)/;

/** Gives the third call's results. The inputs named in `varying` are arguments, the rest constants. */
const replayed = (varying) => (kernel, tensors) => {
  const entries = Object.entries(tensors).filter((_, position) => varying(position));
  const f = ag.compile((given) => kernel({ ...tensors, ...given }), { strict: true });
  try {
    for (let call = 0; call < 2; call++) tf.dispose(f(Object.fromEntries(entries)));
    return f(Object.fromEntries(entries));
  } finally {
    f.dispose();
  }
};

for (const name of KERNELS.filter((kernel) => !RUN_OUTSIDE.test(kernel))) {
  test(name, () => {
    const dtypes = dtypesOf(name).filter((dtype) => dtype !== 'string');
    const check = (dtype, seed, scale, varying) =>
      withCase(name, dtype, seed, scale, (trial) =>
        assertResults(resultsOf(name, trial, replayed(varying)), trial),
      );
    if (SHAPED_BY_VALUES.test(name)) {
      assert.throws(() => check(dtypes[0], 1, 'plain', () => true), /depends on values/);
      check(dtypes[0], 1, 'plain', () => false);
      return;
    }
    for (const dtype of dtypes) {
      const rounds = dtype === 'float32' ? 3 * ROUNDS : ROUNDS;
      for (let seed = 0; seed < rounds; seed++) {
        const scale = seed === ROUNDS || seed === ROUNDS + 1 ? 'large' : 'small';
        check(dtype, seed, scale, (position) => position === 0 || seed % 2 === 0);
      }
    }
  });
}
