// Every kernel against an oracle, on random cases. ARGAND_FUZZ_SECONDS=n goes on for n seconds with
// fresh seeds; ARGAND_FUZZ_SEED=s runs just the seed that a failure printed.
import assert from 'node:assert/strict';
import { createHash, randomInt } from 'node:crypto';
import { test } from 'node:test';
import { CASES } from './cases/index.mjs';
import { assertResults, dtypesOf, KERNELS, resultsOf, withCase } from './support/trial.mjs';

const SECONDS = Number(process.env.ARGAND_FUZZ_SECONDS ?? 0);
const SEED = process.env.ARGAND_FUZZ_SEED;
const ROUNDS = 60;

/** These have the most paths, most of which only large operands reach. */
const TUNED = /MatMul|Conv2D$|Conv2dNative$|FFTN/;

/** The seed decides everything: dtype, scale and case. */
function check(name, dtypes, seed) {
  const scale = seed % (TUNED.test(name) ? 5 : 59) === 0 ? 'large' : 'small';
  const prefersFloat = seed % 2 === 0 && dtypes.includes('float32');
  const dtype = prefersFloat ? 'float32' : dtypes[(seed >> 1) % dtypes.length];
  checkCase(name, dtype, seed, scale);
}

function checkCase(name, dtype, seed, scale) {
  withCase(name, dtype, seed, scale, (trial) => assertResults(resultsOf(name, trial), trial));
}

/** From the name alone, so that adding a kernel does not change the cases of the others. */
const firstSeedOf = (name) => createHash('md5').update(name).digest().readUInt32LE() >>> 2;

function* seedsOf(name) {
  if (SEED !== undefined) {
    yield Number(SEED);
  } else if (SECONDS > 0) {
    const weightOf = (kernel) => (TUNED.test(kernel) ? 8 : 1);
    const share = weightOf(name) / KERNELS.reduce((sum, kernel) => sum + weightOf(kernel), 0);
    const end = Date.now() + 1000 * SECONDS * share;
    while (Date.now() < end) yield randomInt(2 ** 31);
  } else {
    const rounds = TUNED.test(name) ? 3 * ROUNDS : ROUNDS;
    for (let round = 0; round < rounds; round++) yield firstSeedOf(name) + round;
  }
}

test('every registered kernel has cases, and no other', () => {
  assert.deepEqual(Object.keys(CASES).sort(), KERNELS);
});

for (const name of KERNELS) {
  test(name, () => {
    const dtypes = dtypesOf(name);
    assert.notEqual(dtypes.length, 0, 'it refuses every dtype');
    for (const seed of seedsOf(name)) check(name, dtypes, seed);
    for (const dtype of dtypes) checkCase(name, dtype, Number(SEED ?? firstSeedOf(name)), 'large');
  });
}
