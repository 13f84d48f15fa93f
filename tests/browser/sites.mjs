// Small sites that use the built package, and a browser to visit them.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { after } from 'node:test';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { launchChromium, serveFolder } from '../../scripts/lib/browsers.ts';

export const browser = await launchChromium();
after(() => browser.close());

export const STRICT = "script-src 'self' 'wasm-unsafe-eval'";
export const SCRIPTS = ['tf-core.min.js', 'tf-backend-argand.min.js', 'app.js'];

export const page = (scripts, type = '') =>
  `<!doctype html><link rel="icon" href="data:,">${scripts.map((src) => `<script type="${type}" src="${src}"></script>`).join('')}`;

/** A module that calls `main(tf, ag)`. */
export const moduleApp = (main, entry = 'tfjs-backend-argand') =>
  `import * as tf from '@tensorflow/tfjs-core'; import * as ag from '${entry}'; (${main})(tf, ag);`;

function writeSite(name, files) {
  const folder = path.resolve('build/sites', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(path.join(folder, file), text);
  return folder;
}

/** Its page loads main.js. */
export async function viteSite(name, files) {
  const folder = writeSite(name, { 'index.html': page(['./main.js'], 'module'), ...files });
  const alias = { 'tfjs-backend-argand': path.resolve('dist/esm/index.js') };
  await vite.build({
    root: folder,
    base: './',
    resolve: { alias },
    configFile: false,
    logLevel: 'error',
  });
  return path.join(folder, 'dist');
}

/** Each of `files` is an entry, and the page loads main.js. The package is found by its exports. */
export async function esbuildSite(name, files) {
  const folder = writeSite(name, files);
  const outdir = path.join(folder, 'dist');
  const entryPoints = Object.keys(files).map((file) => path.join(folder, file));
  await esbuild.build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    tsconfigRaw: {},
    logLevel: 'error',
  });
  writeFileSync(path.join(outdir, 'index.html'), page(['./main.js'], 'module'));
  return outdir;
}

export function scriptSite(name, main, files = {}) {
  const folder = writeSite(name, {
    'index.html': page(SCRIPTS),
    'app.js': `(${main})(tf, tf.wasm);`,
    ...files,
  });
  cpSync('dist/script', folder, { recursive: true });
  cpSync('node_modules/@tensorflow/tfjs-core/dist/tf-core.min.js', path.join(folder, SCRIPTS[0]));
  return folder;
}

/** The first line that the page logs, and what it fetched and warned of until then. */
export async function firstLine(folder, serverOptions) {
  const server = await serveFolder(folder, serverOptions);
  const tab = await browser.newPage();
  const fetched = [];
  const warnings = [];
  tab.on('request', (request) => fetched.push(request.url()));
  tab.on('console', (message) => message.type() === 'warning' && warnings.push(message.text()));
  try {
    const failure = new Promise((_, reject) => tab.on('pageerror', reject));
    const logged = tab.waitForEvent('console', (message) => message.type() === 'log');
    const [line] = await Promise.race([Promise.all([logged, tab.goto(server.url)]), failure]);
    return { line: line.text(), fetched, warnings };
  } finally {
    await Promise.all([tab.close(), server.close()]);
  }
}

/** The same, for a line of JSON. */
export async function visit(folder, serverOptions) {
  const { line, ...rest } = await firstLine(folder, serverOptions);
  return { ...rest, ...JSON.parse(line) };
}
