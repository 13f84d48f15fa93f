// ARGAND_UPDATE_DOCS=1 rewrites the table in docs/limits.md.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { DTYPES } from './support/arrays.mjs';
import { dtypesOf, KERNELS } from './support/trial.mjs';

const PAGE = new URL('../../docs/limits.md', import.meta.url);

/** From a process of their own, since the official package also takes the name 'wasm'. */
function officialKernels() {
  const script = `
    const tf = require('@tensorflow/tfjs-core');
    require('@tensorflow/tfjs-backend-cpu');
    require('@tensorflow/tfjs-backend-wasm');
    const kernels = ['cpu', 'wasm'].flatMap((name) => tf.getKernelsForBackend(name));
    console.log(JSON.stringify(kernels.map((kernel) => kernel.kernelName)));`;
  const options = { cwd: new URL('.', import.meta.url) };
  return new Set(JSON.parse(execFileSync(process.execPath, ['-e', script], options)));
}

const OFFICIAL = officialKernels();

test("every kernel of tfjs's cpu and wasm backends is registered", () => {
  assert.equal(OFFICIAL.size, 173);
  assert.deepEqual(
    [...OFFICIAL].filter((name) => !KERNELS.includes(name)),
    [],
  );
});

test('docs/limits.md ends with the dtypes that each kernel takes', () => {
  const rowOf = (cells) => `| ${cells.join(' | ')} |\n`;
  const groups = new Map();
  for (const name of KERNELS) {
    const taken = dtypesOf(name);
    const dtypes = DTYPES.filter((dtype) => taken.includes(dtype)).join(', ');
    groups.set(dtypes, [...(groups.get(dtypes) ?? []), `${name}${OFFICIAL.has(name) ? '' : '†'}`]);
  }
  const rows = [...groups]
    .sort(([a], [b]) => b.length - a.length)
    .map(([dtypes, names]) => [dtypes, names.join(', ')]);
  const table = [['Dtypes', 'Kernels'], ['---', '---'], ...rows].map(rowOf);
  const page = readFileSync(PAGE, 'utf8');
  const start = page.search(/^\| Dtypes +\| Kernels/m);
  assert(start > 0, 'the page has no table');
  // The formatter aligns the columns.
  const unaligned = (text) => text.replace(/ +/g, ' ').replace(/-+/g, '-');
  if (unaligned(page.slice(start)) === unaligned(table.join(''))) return;
  assert(process.env.ARGAND_UPDATE_DOCS, 'stale: run this test with ARGAND_UPDATE_DOCS=1');
  writeFileSync(PAGE, page.slice(0, start) + table.join(''));
});
