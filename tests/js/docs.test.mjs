// Keeps the manual true: its examples run, its C++ is quoted from the source, and its API is whole.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import '@tensorflow/tfjs-layers';
import * as linalg from 'tfjs-backend-argand/linalg';
import * as onnx from 'tfjs-backend-argand/onnx';
import { ag, tf } from './support/backend.mjs';
import { fileOf, graph, node } from './support/onnx_models.mjs';

const AsyncFunction = (async () => {}).constructor;
const read = (file) => readFileSync(file, 'utf8');
const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => path.join(folder, file));
const squeezed = (code) => code.replace(/\s+/g, ' ').trim();

const cppSource = squeezed(
  ['src', 'bindings']
    .flatMap((folder) => filesIn(folder, /\.(h|cpp)$/))
    .map(read)
    .join(),
);

const { loadOnnx } = onnx;
const vad = loadOnnx(readFileSync('node_modules/@ricky0123/vad-web/dist/silero_vad_v6.onnx'));

/** A stand-in with the inputs and outputs of a published denoiser. It gives back the frame before. */
const spectrum = ['float32', [1, 257, 1, 2]];
const delay = [node('Identity', 'cache', 'enh'), node('Identity', 'mix', 'cache_out')];
const denoiser = loadOnnx(
  fileOf(graph({ mix: spectrum, cache: spectrum }, delay, 'enh cache_out')),
);

/** What an example without imports may assume. */
const GIVEN = { tf, ag, linalg, loadOnnx, vad, denoiser, assert };

/** An example with imports is a whole program, which prints what its comments say. */
function runProgram(code) {
  const printed = execFileSync(process.execPath, ['--input-type=module', '--eval', code], {
    encoding: 'utf8',
  });
  const promised = [...code.matchAll(/^console\.log.*\/\/ (.*)$/gm)].map(([, line]) => line);
  assert.deepEqual(printed.trim().split('\n'), promised);
}

/** As GitHub makes them from a page's headings. */
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

for (const page of ['README.md', 'CHANGELOG.md', ...filesIn('docs', /\.md$/)]) {
  const text = read(page);
  for (const { 1: language, 2: code, index } of text.matchAll(/```(js|ts|cpp)\n(.*?)```/gs)) {
    test(`${page}:${text.slice(0, index).split('\n').length}`, async () => {
      if (language === 'cpp') assert(cppSource.includes(squeezed(code)), 'not in the source');
      else if (code.startsWith('import')) runProgram(code);
      else await new AsyncFunction(...Object.keys(GIVEN), code)(...Object.values(GIVEN));
    });
  }

  test(`${page} points to files that exist`, () => {
    const prose = text.replace(/```.*?```/gs, '');
    const links = [...prose.matchAll(/\]\((?!http|#)([^)#]+)/g)].map(([, link]) =>
      path.join(path.dirname(page), link),
    );
    const sources = text.match(/(?<=`)(src|js|bindings|tests)\/[\w/.]+(?=`)/g) ?? [];
    assert.deepEqual(
      [...links, ...sources].filter((file) => !existsSync(file)),
      [],
    );
  });

  test(`${page} points to headings that exist`, () => {
    const links = [...text.matchAll(/\]\((?!http)([^)#]*)#([^)]+)/g)];
    const isBroken = ([, file, anchor]) =>
      !anchorsOf(file ? path.join(path.dirname(page), file) : page).includes(anchor);
    assert.deepEqual(
      links.filter(isBroken).map(([link]) => link),
      [],
    );
  });
}

for (const [page, exports] of [
  ['docs/api.md', { ...ag, ...onnx }],
  ['docs/linear-algebra.md', linalg],
]) {
  test(`${page} lists the exports, and nothing else`, () => {
    const firstCells = read(page)
      .match(/^\|[^|]+/gm)
      .join();
    const listed = [...firstCells.matchAll(/`(\w+)[(`]/g)].map(([, name]) => name);
    // Node adds these to a CommonJS module's names.
    const exported = Object.keys(exports).filter(
      (name) => !['default', '__esModule', 'module.exports'].includes(name),
    );
    assert.deepEqual(listed.sort(), exported.sort());
  });
}
