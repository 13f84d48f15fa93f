// Every operator against onnxruntime-web, on small random models. ARGAND_FUZZ_MODELS says how many.
import assert from 'node:assert/strict';
import { DOMAINS } from '../../dist/esm/onnx/ops/index.js';
import { CASES, CHAINS, sketchesOf } from './onnx_cases/index.mjs';
import { listOf } from './support/arrays.mjs';
import { test } from './support/check.mjs';
import { assertCompiled, assertRuns, modelTest, RUNS, resultsOf } from './support/onnx_runtime.mjs';

const MODELS = Number(process.env.ARGAND_FUZZ_MODELS ?? 4);

/** The shapes or dtypes of their results, or the work that they do, may depend on fed values. */
const MAY_NOT_COMPILE =
  /^(Cast|CastLike|NonZero|NonMaxSuppression|If|Loop|Range|MelWeightMatrix|Resize|Upsample|Dropout)$/;

test('every operator has a case', () => {
  const names = [...DOMAINS].flatMap(([domain, { operators }]) =>
    [...operators.keys()].map((name) => (domain ? `${domain}.${name}` : name)),
  );
  assert.deepEqual(Object.keys(CASES).sort(), [...names, CHAINS].sort());
});

for (const [op, { weight }] of Object.entries(CASES)) {
  modelTest(op, async (load) => {
    const [refusals, faults] = [[], []];
    let left = MODELS * weight;
    for (const sketch of sketchesOf(op)) {
      const [{ file }, runs] = [sketch, listOf(RUNS, sketch.drawFeeds)];
      // onnxruntime lacks some ops for some types, but it must run most of the models.
      const expected = await resultsOf(file, runs).catch((error) => void refusals.push(error));
      assert(
        refusals.length <= MODELS * weight,
        `onnxruntime refuses too many: ${refusals.at(-1)}`,
      );
      if (!expected) continue;
      try {
        const model = load(file);
        assertRuns(model, runs, expected, sketch.closeness);
        if (!MAY_NOT_COMPILE.test(op)) assertCompiled(model);
      } catch (error) {
        faults.push(`${error.message}\n${sketch}`);
      }
      if (--left <= 0) break;
    }
    assert(
      faults.length === 0,
      `${faults.length} models differ:\n${faults.slice(0, 3).join('\n')}`,
    );
  });
}
