// The tarball, as someone with no toolchain gets it.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { RUNNING_SUM } from '../js/support/onnx_models.mjs';
import { app, manifest, run, tarball } from './app.mjs';

const tool = (name) => path.resolve('node_modules/.bin', name);

test('import and require share one backend, which computes an FFT and lets the process end', () => {
  const program = `
    import { createRequire } from 'node:module';
    import * as tf from '@tensorflow/tfjs-core';
    import * as imported from 'tfjs-backend-argand';
    createRequire(process.cwd() + '/')('tfjs-backend-argand').setThreadsCount(3);
    await tf.setBackend('wasm');
    console.log(imported.version_wasm, imported.getThreadsCount(), imported.rfft([1, 2, 3, 4]).dataSync().join());`;
  const printed = run(process.execPath, ['--input-type=module', '--eval', program]);
  assert.equal(printed, `${manifest.version} 3 10,0,-2,2,-2,0\n`);
});

test("Node has a default export, and dist/index.js has the official package's names", async () => {
  const program = `
    import ag from 'tfjs-backend-argand';
    import * as official from 'tfjs-backend-argand/dist/index.js';
    console.log(ag.setThreadsCount === official.setThreadsCount, typeof ag.fft, Object.keys(official.default).sort().join());`;
  const names = Object.keys((await import('@tensorflow/tfjs-backend-wasm')).default).sort();
  const printed = run(process.execPath, ['--input-type=module', '--eval', program]);
  assert.equal(printed, `true function ${names}\n`);
});

test("the package carries Eigen's licence", () => {
  const file = path.join(app, 'node_modules', manifest.name, 'licenses/eigen.txt');
  assert.match(readFileSync(file, 'utf8'), /Mozilla Public License Version 2\.0/);
});

test("the package carries onnx-buf's licence, and the files that contain it say so", () => {
  const read = (file) => readFileSync(path.join(app, 'node_modules', manifest.name, file), 'utf8');
  assert.match(read('licenses/onnx-buf.txt'), /Permission is hereby granted/);
  for (const file of ['node/onnx.cjs', 'static/onnx.cjs', 'script/tf-backend-argand-onnx.min.js'])
    assert.match(read(`dist/${file}`), /^\/\*! Contains onnx-buf/);
});

test('a model compiles, however it and the backend were imported', () => {
  const program = `
    import { createRequire } from 'node:module';
    import * as tf from '@tensorflow/tfjs-core';
    import * as ag from 'tfjs-backend-argand';
    import * as imported from 'tfjs-backend-argand/onnx';
    await tf.setBackend('wasm');
    for (const { loadOnnx } of [imported, createRequire(process.cwd() + '/')('tfjs-backend-argand/onnx')]) {
      const model = loadOnnx(Uint8Array.of(${RUNNING_SUM}));
      const sums = ag.compile((x) => model.run({ x }).y, { strict: true });
      console.log([1, 2, 3].map((x) => sums(tf.tensor([x, 4])).dataSync()).join(' '));
    }`;
  const printed = run(process.execPath, ['--input-type=module', '--eval', program]);
  assert.equal(printed, '1,5 2,6 3,7\n'.repeat(2));
});

test('publint finds nothing wrong', () => {
  assert.match(run(tool('publint'), ['--strict', '--level', 'warning', tarball]), /All good/);
});

test('the types resolve in every module system', () => {
  assert.match(run(tool('attw'), ['--no-definitely-typed', tarball]), /No problems found/);
});

for (const [module, file] of [
  ['preserve', 'app.ts'],
  ['nodenext', 'app.mts'],
  ['nodenext', 'app.cts'],
]) {
  test(`a strict program needs no casts, as ${file}`, () => {
    cpSync('tests/package/types.ts', path.join(app, file));
    run(tool('tsc'), ['--strict', '--noEmit', '--skipLibCheck', '--module', module, file]);
  });
}
