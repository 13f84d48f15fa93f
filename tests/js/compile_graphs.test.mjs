// Compiled functions against the functions themselves, on random graphs.
// ARGAND_FUZZ_GRAPHS=n tries n of them; ARGAND_FUZZ_SEED=s just the one that a failure printed.
import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { seeded } from './support/random.mjs';
import { plainScan, randomGraph } from './support/random_graphs.mjs';

const COUNT = Number(process.env.ARGAND_FUZZ_GRAPHS ?? 1000);
const SEED = process.env.ARGAND_FUZZ_SEED;

function assertSame(got, want, label) {
  assert.deepEqual([got.dtype, got.shape], [want.dtype, want.shape], label);
  const [actual, expected] = [got.dataSync(), want.dataSync()];
  for (const [i, value] of expected.entries()) {
    if (Object.is(actual[i], value)) continue;
    assert.equal(actual[i], value, `${label}: value ${i} is ${actual[i]}, not ${value}`);
  }
}

/** Returns the steps of the program. */
function check(seed) {
  const { fnWith, argumentsOf } = randomGraph(seeded(seed));
  const f = ag.compile(fnWith(ag.scan), { strict: true });
  try {
    for (const specialShare of [0, 0, 0, 0.02, 0.3]) {
      const args = argumentsOf(specialShare);
      const [got, want] = [f(...args), fnWith(plainScan)(...args)];
      for (const [k, expected] of want.entries())
        assertSame(got[k], expected, `seed ${seed}, result ${k} of\n${f.explain()}\n`);
    }
    return f.explain();
  } finally {
    f.dispose();
  }
}

test('a compiled random graph gives what the graph gives, bit for bit', () => {
  if (SEED !== undefined) return void check(Number(SEED));
  let steps = '';
  for (let seed = 0; seed < COUNT; seed++) steps += tf.tidy(() => check(seed));
  // Otherwise the graphs no longer reach the passes.
  for (const fusion of [
    /PadV2 \+ Conv2D/,
    /Conv2D \+ FusedBatchNorm/,
    /Conv2D \+ Add/,
    /BatchMatMul \+ Relu/,
    /Conv2dNative \+ Relu/,
    /Multiply \+ Sum/,
    /Copy: /,
    /Scan: /,
  ]) {
    assert.match(steps, fusion, `nothing matches ${fusion}`);
  }
});
