// The tarball, as someone with no toolchain gets it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';

const app = mkdtempSync(path.join(tmpdir(), 'argand-app-'));
after(() => rmSync(app, { recursive: true }));

const run = (program, args, cwd = app) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', timeout: 120_000 });
const tool = (name) => path.resolve('node_modules/.bin', name);

// Packed from a copy without `prepare`, which would rebuild dist/ under the other tests.
const { scripts: _, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
const source = path.join(app, 'source');
cpSync('dist', path.join(source, 'dist'), { recursive: true });
writeFileSync(path.join(source, 'package.json'), JSON.stringify(manifest));
const tarball = path.join(source, run('npm', ['pack', '--silent'], source).trim());

const installed = path.join(app, 'node_modules', manifest.name);
mkdirSync(installed, { recursive: true });
run('tar', ['--extract', '--gzip', '--strip-components=1', '--file', tarball], installed);
for (const name of Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })) {
  mkdirSync(path.dirname(path.join(app, 'node_modules', name)), { recursive: true });
  symlinkSync(path.resolve('node_modules', name), path.join(app, 'node_modules', name));
}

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
