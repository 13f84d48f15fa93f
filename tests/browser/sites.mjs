// Small sites that use the built package, and a browser to visit them.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { after } from 'node:test';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import {
  FIREFOX_WITH_SOUND,
  launchChromium,
  launchFirefox,
  serveFolder,
} from '../../scripts/lib/browsers.ts';

export const browser = await launchChromium();
after(() => browser.close());

let firefox;
after(async () => (await firefox)?.close());

/** Firefox starts when a test first asks for it. */
export const BROWSERS = {
  Chromium: async () => browser,
  Firefox: () => (firefox ??= launchFirefox({ extraPrefsFirefox: FIREFOX_WITH_SOUND })),
};

const PATIENCE_MS = 60_000;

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
export async function firstLine(folder, { browserName = 'Chromium', ...serverOptions } = {}) {
  const server = await serveFolder(folder, serverOptions);
  // A context of its own, so that no cache or service worker is left from another visit.
  const context = await (await BROWSERS[browserName]()).createBrowserContext();
  const tab = await context.newPage();
  const fetched = [];
  const warnings = [];
  let timer;
  const logged = new Promise((resolve, reject) => {
    timer = setTimeout(reject, PATIENCE_MS, new Error('The page logged nothing.'));
    tab.on('pageerror', reject);
    tab.on('request', (request) => fetched.push(request.url()));
    tab.on('console', (message) => {
      if (message.type() === 'warn') warnings.push(message.text());
      if (message.type() === 'log') resolve(message.text());
    });
  });
  try {
    const [line] = await Promise.all([logged, tab.goto(server.url)]);
    return { line, fetched, warnings };
  } finally {
    clearTimeout(timer);
    await Promise.all([context.close(), server.close()]);
  }
}

/** The same, for a line of JSON. */
export async function visit(folder, serverOptions) {
  const { line, ...rest } = await firstLine(folder, serverOptions);
  return { ...rest, ...JSON.parse(line) };
}
