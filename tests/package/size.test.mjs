// What a bundled page downloads for the backend: its JavaScript and one build, without tfjs-core.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { app, manifest } from './app.mjs';

const BUDGET_KB = 330;
const ONNX_BUDGET_KB = 60;
const BUILD_CHUNK = /^(plain|relaxed)-/;

const kilobytesOf = ({ contents }) => gzipSync(contents, { level: 9 }).length / 1000;

function downloadOf(contents) {
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: app },
    bundle: true,
    format: 'esm',
    splitting: true,
    minify: true,
    external: ['@tensorflow/*'],
    outdir: app,
    write: false,
  });
  const builds = outputFiles.filter((file) => BUILD_CHUNK.test(path.basename(file.path)));
  const scripts = outputFiles.filter((file) => !builds.includes(file));
  assert.equal(builds.length, 4);

  const largestBuild = Math.max(...builds.map(kilobytesOf));
  const total = scripts.reduce((sum, file) => sum + kilobytesOf(file), largestBuild);
  return { total, largestBuild };
}

const BACKEND = `import '${manifest.name}';`;

test(`a page downloads at most ${BUDGET_KB} KB for the backend`, (t) => {
  const { total, largestBuild } = downloadOf(BACKEND);
  t.diagnostic(`${total.toFixed(1)} KB, of which the largest build is ${largestBuild.toFixed(1)}`);
  assert(total <= BUDGET_KB, `it downloads ${total.toFixed(1)} KB`);
});

test(`ONNX adds at most ${ONNX_BUDGET_KB} KB`, (t) => {
  const withOnnx = downloadOf(`${BACKEND} export { loadOnnx } from '${manifest.name}/onnx';`);
  const added = withOnnx.total - downloadOf(BACKEND).total;
  t.diagnostic(`${added.toFixed(2)} KB`);
  assert(added <= ONNX_BUDGET_KB, `it adds ${added.toFixed(2)} KB`);
});
