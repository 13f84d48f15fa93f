// Runs a model here and in onnxruntime-web, and compares the results.
import assert from 'node:assert/strict';
import * as ort from 'onnxruntime-web';
import { loadOnnx } from 'tfjs-backend-argand/onnx';
import { ag, tf } from './backend.mjs';
import { test } from './check.mjs';
import { typedArrayOf } from './onnx_models.mjs';

ort.env.wasm.numThreads = 1;
ort.env.logLevel = 'fatal';

/** The third run replays a program, and the fourth shows that it has kept no values. */
export const RUNS = 4;

/** A test whose body gets a `loadOnnx` that disposes its models afterwards. */
export function modelTest(name, body) {
  test(name, async (context) => {
    const models = [];
    const load = (...args) => models[models.push(loadOnnx(...args)) - 1];
    try {
      await body(load, context);
    } finally {
      for (const model of models) model.dispose();
    }
  });
}

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

const fitsInt32 = (values) => values.every((value) => (value | 0) === value);

function dtypeOf({ type, values }) {
  if (!type.includes('int')) return type;
  return fitsInt32(values) ? 'int32' : 'float64';
}

export const tensorOfArray = (x) => ag.tensor(Float64Array.from(x.values), x.shape, dtypeOf(x));

/** Gives `use` a function from an object of arrays to one. */
export async function withOnnxRuntime(file, use, options = {}) {
  const settings = { graphOptimizationLevel: 'disabled', logSeverityLevel: 4, ...options };
  const session = await ort.InferenceSession.create(file, settings);
  const run = async (feeds) =>
    mapValues(
      await session.run(mapValues(feeds, (x) => new ort.Tensor(x.type, typedArrayOf(x), x.shape))),
      ({ type, dims, data }) => ({ type, shape: [...dims], values: Array.from(data, Number) }),
    );
  try {
    return await use(run);
  } finally {
    await session.release();
  }
}

/** onnxruntime's results for each set of feeds. */
export const resultsOf = (file, runs, options) =>
  withOnnxRuntime(
    file,
    async (run) => {
      const results = [];
      for (const feeds of runs) results.push(await run(feeds));
      return results;
    },
    options,
  );

/** Floats may differ by `tolerance` times the value or 1, and integers by `levels`. */
export function assertArray(actual, expected, label, { tolerance = 2e-5, levels = 0 } = {}) {
  const form = (dtype, shape) => `${dtype} [${shape}]`;
  const [got, wanted] = [form(actual.dtype, actual.shape), form(dtypeOf(expected), expected.shape)];
  assert.equal(got, wanted, `${label} is ${got}, not ${wanted}`);
  for (const [i, value] of actual.dataSync().entries()) {
    const right = expected.values[i];
    const isFloat = expected.type.startsWith('float') && Number.isFinite(right);
    const slack = isFloat ? tolerance * Math.max(Math.abs(right), 1) : levels;
    if (!Object.is(value, right) && !(Math.abs(value - right) <= slack))
      assert.fail(`${label} has ${value} at ${i}, not ${right}`);
  }
}

export function assertRuns(model, runs, expected, closeness) {
  for (const [at, feeds] of runs.entries()) {
    tf.tidy(() => {
      const results = model.run(mapValues(feeds, tensorOfArray));
      assert.deepEqual(Object.keys(results).sort(), Object.keys(expected[at]).sort());
      for (const [name, result] of Object.entries(results))
        assertArray(result, expected[at][name], `in run ${at}, '${name}'`, closeness);
    });
  }
}

export function assertCompiled(model) {
  assert.notEqual(model.explain(), '');
  assert.doesNotMatch(model.explain(), /not compiled/);
}
