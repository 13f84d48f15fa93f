// The tarball, as someone with no toolchain gets it.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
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
