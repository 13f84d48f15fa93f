// The built package starts in a page with no configuration, however it gets there.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { build } from 'vite';
import { launchChromium, serveFolder } from '../../scripts/lib/chromium.ts';

const STRICT = "script-src 'self' 'wasm-unsafe-eval'";
const root = path.resolve('build/loading');
const browser = await launchChromium();
after(() => browser.close());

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

const page = (scripts, type = '') =>
  `<!doctype html><link rel="icon" href="data:,">${scripts.map((src) => `<script type="${type}" src="${src}"></script>`).join('')}`;
const APP = `import * as tf from '@tensorflow/tfjs-core'; import * as ag from 'tfjs-backend-argand'; (${probe})(tf, ag);`;
const SCRIPTS = ['tf-core.min.js', 'tf-backend-argand.min.js', 'app.js'];

function writeSite(name, files) {
  const folder = path.join(root, name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(path.join(folder, file), text);
  return folder;
}

async function bundledSite(name, files) {
  const folder = writeSite(name, { 'index.html': page(['./main.js'], 'module'), ...files });
  const alias = { 'tfjs-backend-argand': path.resolve('dist/esm/index.js') };
  await build({
    root: folder,
    base: './',
    resolve: { alias },
    configFile: false,
    logLevel: 'error',
  });
  return path.join(folder, 'dist');
}

function scriptSite(name, files = {}) {
  const folder = writeSite(name, {
    'index.html': page(SCRIPTS),
    'app.js': `(${probe})(tf, tf.wasm);`,
    ...files,
  });
  cpSync('dist/script', folder, { recursive: true });
  cpSync('node_modules/@tensorflow/tfjs-core/dist/tf-core.min.js', path.join(folder, SCRIPTS[0]));
  return folder;
}

async function visit(folder, serverOptions) {
  const server = await serveFolder(folder, serverOptions);
  const tab = await browser.newPage();
  const fetched = [];
  const warnings = [];
  tab.on('request', (request) => fetched.push(request.url()));
  tab.on('console', (message) => message.type() === 'warning' && warnings.push(message.text()));
  try {
    const line = tab.waitForEvent('console', (message) => message.type() === 'log');
    await tab.goto(server.url);
    return { ...JSON.parse((await line).text()), fetched, warnings };
  } finally {
    await Promise.all([tab.close(), server.close()]);
  }
}

function assertWorks(result, build, threads) {
  assert.deepEqual(result.spectrum, [10, 0, -2, 2, -2, 0, -2, -2]);
  assert.deepEqual([result.total, result.build, result.threads], [200 ** 3, build, threads]);
}

test('a bundled page fetches one build: with threads only if it is isolated', async () => {
  const site = await bundledSite('bundled', { 'main.js': APP });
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
  const site = await bundledSite('worker', { 'main.js': main, 'worker.js': APP });
  assertWorks(await visit(site, { isolated: true }), 'relaxed-threads', 2);
});

test('a script tag runs on one thread where the policy forbids workers', async () => {
  assertWorks(
    await visit(scriptSite('strict'), { csp: STRICT, isolated: true }),
    'relaxed-threads',
    1,
  );
});

test('the script-tag file starts alone', async () => {
  const site = scriptSite('alone');
  rmSync(path.join(site, 'builds'), { recursive: true });
  assertWorks(await visit(site), 'plain', 1);
});

test("the manual's script-tag example prints a spectrum", async () => {
  const [, html] = readFileSync('docs/loading.md', 'utf8').match(/```html\n(.*?)```/s);
  const server = await serveFolder(scriptSite('manual', { 'index.html': html }));
  const tab = await browser.newPage();
  const [line] = await Promise.all([
    tab.waitForEvent('console', (message) => message.type() === 'log'),
    tab.goto(server.url),
  ]).finally(server.close);
  assert.equal(line.text(), '10,0,-2,2,-2,0');
});

test('a classic worker starts by importScripts', async () => {
  const files = {
    'index.html': page(['main.js']),
    'main.js': "new Worker('worker.js');",
    'worker.js': `importScripts(...${JSON.stringify(SCRIPTS)});`,
  };
  assertWorks(await visit(scriptSite('classic', files)), 'plain', 1);
});

test('a policy without WebAssembly gives false, and a warning with the cure', async () => {
  const { started, warnings } = await visit(scriptSite('forbidden'), { csp: "script-src 'self'" });
  assert.equal(started, false);
  assert.match(warnings.join(), /Allow 'wasm-unsafe-eval'/);
});
