// The built package starts in a page with no configuration, however it gets there.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { RUNNING_SUM } from '../js/support/onnx_models.mjs';
import {
  esbuildSite,
  firstLine,
  moduleApp,
  page,
  SCRIPTS,
  STRICT,
  scriptSite,
  visit,
  viteSite,
} from './sites.mjs';

/** Runs in the page or worker, where the tests read its one line of output. */
async function probe(tf, ag) {
  ag.setThreadsCount(2);
  if (!(await tf.setBackend('wasm'))) return console.log('{ "started": false }');
  const spectrum = [...tf.spectral.fft(tf.complex([1, 2, 3, 4], [0, 0, 0, 0])).dataSync()];
  const [total] = tf.sum(tf.matMul(tf.ones([200, 200]), tf.ones([200, 200]))).dataSync();
  console.log(
    JSON.stringify({ spectrum, total, build: tf.backend().build, threads: ag.getThreadsCount() }),
  );
}

const APP = moduleApp(probe);

function assertWorks(result, build, threads) {
  assert.deepEqual(result.spectrum, [10, 0, -2, 2, -2, 0, -2, -2]);
  assert.deepEqual([result.total, result.build, result.threads], [200 ** 3, build, threads]);
}

test('a bundled page fetches one build: with threads only if it is isolated', async () => {
  const site = await viteSite('bundled', { 'main.js': APP });
  for (const [options, build, threads] of [
    [{ csp: STRICT, base: '/under/a/path/' }, 'relaxed', 1],
    [{ isolated: true }, 'relaxed-threads', 2],
  ]) {
    const result = await visit(site, options);
    assertWorks(result, build, threads);
    assert.equal(result.fetched.filter((url) => /plain|relaxed/.test(url)).length, 1);
  }
});

test('a bundled module worker starts threads of its own', async () => {
  const main = "new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });";
  const site = await viteSite('worker', { 'main.js': main, 'worker.js': APP });
  assertWorks(await visit(site, { isolated: true }), 'relaxed-threads', 2);
});

test('a script tag runs on one thread where the policy forbids workers, and says why', async () => {
  const result = await visit(scriptSite('strict', probe), { csp: STRICT, isolated: true });
  assertWorks(result, 'relaxed-threads', 1);
  assert.match(result.warnings.join(), /without threads.*'blob:' in worker-src/);
});

test('the script-tag file starts alone, and warns of what it lacks', async () => {
  const site = scriptSite('alone', probe);
  rmSync(path.join(site, 'builds'), { recursive: true });
  for (const [isolated, loss] of [
    [false, /more slowly.*Deploy all/],
    [true, /without threads.*Deploy all/],
  ]) {
    const result = await visit(site, { isolated });
    assertWorks(result, 'plain', 1);
    assert.match(result.warnings.join(), loss);
  }
});

test("the manual's script-tag example prints a spectrum", async () => {
  const [, html] = readFileSync('docs/loading.md', 'utf8').match(/```html\n(.*?)```/s);
  const { line } = await firstLine(scriptSite('manual', probe, { 'index.html': html }));
  assert.equal(line, '10,0,-2,2,-2,0');
});

test('a second script tag adds linear algebra, under a strict policy', async () => {
  const main = async (tf, ag) => {
    await tf.setBackend('wasm');
    const slope = tf.grad((a) => ag.linalg.det(a))(tf.tensor([2, 0, 0, 4], [2, 2]));
    console.log(`${ag.linalg.inv(ag.cast(slope, 'float64')).mul(0.1).dataSync()}`);
  };
  const scripts = SCRIPTS.toSpliced(2, 0, 'tf-backend-argand-linalg.min.js');
  const site = scriptSite('linalg', main, { 'index.html': page(scripts) });
  assert.equal((await firstLine(site, { csp: STRICT })).line, '0.025,0,0,0.05');
});

test('a second script tag adds loadOnnx, under a strict policy', async () => {
  const main = `async (tf, ag) => {
    await tf.setBackend('wasm');
    const model = ag.loadOnnx(Uint8Array.of(${RUNNING_SUM}));
    console.log([1, 2, 3].map((x) => model.run({ x: [x, 4] }).y.dataSync()).join(' '));
  }`;
  const scripts = SCRIPTS.toSpliced(2, 0, 'tf-backend-argand-onnx.min.js');
  const site = scriptSite('onnx', main, { 'index.html': page(scripts) });
  assert.equal((await firstLine(site, { csp: STRICT })).line, '1,5 2,6 3,7');
});

test("a script tag mends the converter's ops, and keeps the page's own", async () => {
  const main = async (tf) => {
    await tf.setBackend('wasm');
    const attr = { T: { type: 'DT_UINT8' } };
    const node = [
      { name: 'x', op: 'Placeholder' },
      { name: 'wrapped', op: 'AddV2', input: ['x', 'x'], attr },
      { name: 'added', op: 'Conj', input: ['x'] },
      { name: 'own', op: 'Erfc', input: ['x'] },
    ];
    const modelTopology = { node, versions: { producer: 1 } };
    const weightData = new ArrayBuffer(0);
    const model = await tf.loadGraphModel(
      tf.io.fromMemory({ modelTopology, weightSpecs: [], weightData }),
    );
    console.log(`${model.execute(tf.scalar(200, 'int32')).map((y) => y.dataSync())}`);
  };
  const converter = ['tf-converter.min.js', 'own.js'];
  for (const place of [1, 2]) {
    const site = scriptSite('converter', main, {
      'index.html': page(SCRIPTS.toSpliced(place, 0, ...converter)),
      [converter[0]]: readFileSync(`node_modules/@tensorflow/tfjs-converter/dist/${converter[0]}`),
      'own.js': "tf.registerOp('Erfc', () => tf.scalar(7));",
    });
    assert.equal((await firstLine(site)).line, '144,200,7');
  }
});

test('a classic worker starts by importScripts', async () => {
  const files = {
    'index.html': page(['main.js']),
    'main.js': "new Worker('worker.js');",
    'worker.js': `importScripts(...${JSON.stringify(SCRIPTS)});`,
  };
  assertWorks(await visit(scriptSite('classic', probe, files)), 'plain', 1);
});

test('a policy without WebAssembly gives false, and a warning with the cure', async () => {
  const { started, warnings } = await visit(scriptSite('forbidden', probe), {
    csp: "script-src 'self'",
  });
  assert.equal(started, false);
  assert.match(warnings.join(), /Allow 'wasm-unsafe-eval'/);
});

/** Makes a worker's output reach the page, with its warnings. */
function relayConsole(post) {
  const warnings = [];
  console.warn = (text) => warnings.push(String(text));
  console.log = (line) => post(JSON.stringify({ ...JSON.parse(line), warnings }));
}

const serviceWorkerSite = (name, entry) =>
  esbuildSite(name, {
    'main.js': `new BroadcastChannel('log').onmessage = ({ data }) => console.log(data);
      navigator.serviceWorker.register('worker.js', { type: 'module' });`,
    'worker.js': `(${relayConsole})((line) => new BroadcastChannel('log').postMessage(line));
      ${moduleApp(probe, entry)}`,
  });

test('a service worker starts on the static entry, and is told so on the other', async () => {
  assertWorks(
    await visit(await serviceWorkerSite('service', 'tfjs-backend-argand/static')),
    'plain',
    1,
  );
  const { started, warnings } = await visit(await serviceWorkerSite('service-refused'));
  assert.equal(started, false);
  assert.match(warnings.join(), /Import 'tfjs-backend-argand\/static'/);
});

test("an audio worklet starts on the static entry, given tfjs-core's globals", async () => {
  const site = await esbuildSite('worklet', {
    'main.js': `const context = new AudioContext();
      await context.audioWorklet.addModule('worklet.js');
      (window.node = new AudioWorkletNode(context, 'probe')).port.onmessage = ({ data }) => console.log(data);`,
    'globals.js': 'globalThis.self = globalThis; globalThis.WorkerGlobalScope = class {};',
    'worklet.js': `import './globals.js';
      import * as tf from '@tensorflow/tfjs-core';
      import * as ag from 'tfjs-backend-argand/static';
      registerProcessor('probe', class extends AudioWorkletProcessor {
        constructor() { super(); (${relayConsole})((line) => this.port.postMessage(line)); (${probe})(tf, ag); }
        process() { return true; }
      });`,
  });
  assertWorks(await visit(site), 'plain', 1);
});

test("a library that joins tfjs and dist/index.js by `export *` keeps all of tfjs's names", async () => {
  const site = await esbuildSite('joined', {
    'library.js':
      "export * from '@tensorflow/tfjs-core'; export * from 'tfjs-backend-argand/dist/index.js';",
    'main.js': `import * as library from './library.js'; (${probe})(library, library);`,
  });
  assertWorks(await visit(site), 'relaxed', 1);
});
