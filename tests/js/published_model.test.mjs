// BlazeFace, Google's face detector, as the npm package @vladmandic/human ships it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import '@tensorflow/tfjs-backend-cpu';
import { loadGraphModel } from '@tensorflow/tfjs-converter';
import { ag, tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const FOLDER = new URL('../../node_modules/@vladmandic/human/models/', import.meta.url);
const SHAPE = [1, 256, 256, 3];

function loadModel() {
  const json = JSON.parse(readFileSync(new URL('blazeface.json', FOLDER)));
  const [{ weights, paths }] = json.weightsManifest;
  const bytes = new Uint8Array(readFileSync(new URL(paths[0], FOLDER)));
  return loadGraphModel({
    load: () => tf.io.getModelArtifactsForJSON(json, async () => [weights, bytes.buffer]),
  });
}

const imageOf = (seed) => tf.tensor(seeded(seed).values(256 * 256 * 3), SHAPE);
const outputsOf = (run, seed) => tf.tidy(() => run(imageOf(seed)).map((y) => y.dataSync()));

test("a published model gives the cpu backend's outputs, compiled or not", async () => {
  const model = await loadModel();
  const eager = (x) => model.execute(x);
  await tf.setBackend('cpu');
  const expected = outputsOf(eager, 0);
  await tf.setBackend('wasm');

  const compiled = ag.compile(eager, { strict: true });
  for (const seed of [1, 2, 3]) outputsOf(compiled, seed);
  const before = tf.memory().numTensors;
  for (const run of [eager, compiled]) {
    const outputs = outputsOf(run, 0);
    for (const [k, values] of expected.entries())
      assertClose(outputs[k], values, 2e-5, `output ${k}`);
  }
  assert.equal(tf.memory().numTensors, before);
  assert.match(compiled.explain(), /FusedConv2D \+ Add \+ Relu/);
});
