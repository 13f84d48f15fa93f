// The packed package under the runtimes and bundlers of tests/hosts.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { RUNNING_SUM } from '../js/support/onnx_models.mjs';
import { app, run } from './app.mjs';

const HOSTS = path.resolve('tests/hosts/node_modules');
const tool = (name) => path.join(HOSTS, '.bin', name);

/** Runs in the host, and throws unless a kernel, a compiled function, a stream, a solution and a model are right. */
async function probe(tf, ag, linalg, onnx, file) {
  if (!(await tf.setBackend('wasm'))) throw new Error('it did not start');
  const twice = ag.compile((x) => tf.mul(x, 2), { strict: true });
  const [, , replayed] = [0, 1, 2].map((n) => twice(ag.rfft([n, 2, 3, 4])));
  const block = [new Float32Array([1, 2])];
  const add = (x, total) => [tf.add(x, total), tf.add(x, total)];
  ag.createStream(add, { frameStep: 1, state: [[[10]]] }).process(block, block);
  const divide = ag.compile((a) => linalg.solve(a, [6]), { strict: true });
  const [, , solved] = [6, 3, 2].map((n) => divide(tf.tensor([[n]])));
  const found = `${replayed.dataSync()} ${block} ${solved.dataSync()}`;
  if (found !== '22,0,-2,4,-2,0 11,13 3') throw new Error(`wrong values: ${found}`);
  const model = onnx.loadOnnx(Uint8Array.from(file));
  const sums = [1, 2, 3].map((x) => model.run({ x: [x, 4] }).y.dataSync()).join(' ');
  if (sums !== '1,5 2,6 3,7') throw new Error(`wrong sums: ${sums}`);
  return 'right';
}

const IMPORTS =
  "import * as tf from '@tensorflow/tfjs-core'; import * as ag from 'tfjs-backend-argand'; import * as linalg from 'tfjs-backend-argand/linalg'; import * as onnx from 'tfjs-backend-argand/onnx';";
const MODEL = `[${RUNNING_SUM}]`;
const write = (file, text) => writeFileSync(path.join(app, file), text);
write('main.mjs', `${IMPORTS} (${probe})(tf, ag, linalg, onnx, ${MODEL}).then(console.log);`);
write(
  'package.json',
  '{ "dependencies": { "tfjs-backend-argand": "*", "@tensorflow/tfjs-core": "*" } }',
);

test('Deno', () => {
  assert.equal(run(tool('deno'), ['run', '--allow-all', '--deny-net', 'main.mjs']), 'right\n');
});

test('Bun', () => {
  assert.equal(run(tool('bun'), ['--no-install', 'main.mjs']), 'right\n');
});

test("Jest's jsdom", () => {
  write(
    'main.test.js',
    `test('wasm', () => (${probe})(require('@tensorflow/tfjs-core'), require('tfjs-backend-argand'), require('tfjs-backend-argand/linalg'), require('tfjs-backend-argand/onnx'), ${MODEL}));`,
  );
  const environment = `--env=${HOSTS}/jest-environment-jsdom`;
  const report = run(tool('jest'), [environment, '--json', '--no-watchman', '--transform={}']);
  assert.equal(JSON.parse(report).numPassedTests, 1);
});

test('a minified bundle of webpack', async () => {
  const webpack = promisify(createRequire(`${HOSTS}/`)('webpack'));
  const output = { path: path.join(app, 'webpack') };
  const stats = await webpack({
    context: app,
    entry: './main.mjs',
    target: 'node',
    mode: 'production',
    output,
  });
  assert.deepEqual(stats.compilation.errors, []);
  assert.equal(run(process.execPath, ['webpack/main.js']), 'right\n');
});

/** Bundles as Wrangler does, with a .wasm file as a module of its own, and runs the Worker's test. */
async function inWorkerd(conditions) {
  const modules = ['(name = "worker.js", esModule = embed "worker.js")'];
  const setup = (bundler) =>
    bundler.onResolve({ filter: /\.wasm$/ }, (request) => {
      const name = path.basename(request.path);
      copyFileSync(path.join(request.resolveDir, request.path), path.join(app, name));
      modules.push(`(name = "${name}", wasm = embed "${name}")`);
      return { path: `./${name}`, external: true };
    });
  const contents = `${IMPORTS} export default { async test() { console.log(await (${probe})(tf, ag, linalg, onnx, ${MODEL})); } };`;
  await build({
    stdin: { contents, resolveDir: app },
    outfile: path.join(app, 'worker.js'),
    bundle: true,
    format: 'esm',
    conditions,
    plugins: [{ name: 'wasm', setup }],
  });
  write(
    'config.capnp',
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [
      (name = "app", worker = (modules = [${modules}], compatibilityDate = "2025-01-01")),
      (name = "internet", network = (allow = []))]);`,
  );
  const { stdout, stderr } = spawnSync(tool('workerd'), ['test', 'config.capnp'], {
    cwd: app,
    encoding: 'utf8',
  });
  return stdout + stderr;
}

test('workerd starts under its export condition, and is told of it otherwise', async () => {
  assert.match(await inWorkerd(['workerd', 'worker', 'browser']), /^right$/m);
  assert.match(
    await inWorkerd(['worker', 'browser']),
    /Bundle with the export condition 'workerd'/,
  );
});
