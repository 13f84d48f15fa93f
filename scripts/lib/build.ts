import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { MODULES } from './builds.js';
import { buildWasm } from './cmake.js';
import { smallestGzipOf } from './compress.js';
import { packagedModules, writePackage } from './package.js';
import { announce, changedAt, filesUnder } from './shell.js';
import { installEigen, wasmEnvironment, wasmOptOf } from './toolchain.js';
import { xzOf } from './xz.js';

const ENTRY = 'dist/node/index.mjs';

/** Brings dist/ up to date with the wanted modules. It always has the plain build, as the fallback. */
export async function buildPackage(wanted: string[] = MODULES): Promise<void> {
  const names = [...new Set(['plain', ...wanted])];
  const env = wasmEnvironment();
  if (names.includes('linalg')) installEigen();
  announce(`Compiling WebAssembly: ${names.join(', ')} (the first time takes a few minutes)`);
  buildWasm(names, env);
  announce('Writing dist/');
  // Fewer builds are for the edit loop, where time matters more than size.
  const isWhole = MODULES.every((name) => names.includes(name));
  await writePackage(names, {
    gzip: async (file) =>
      isWhole ? smallestGzipOf(file, wasmOptOf(env)) : gzipSync(readFileSync(file)),
    xz: (file) => xzOf(file, env),
  });
}

/** If a source is newer than dist/, rebuilds the modules that it holds: at first, only the plain build. */
export async function ensurePackage(): Promise<void> {
  const builtAt = changedAt(ENTRY);
  const sources = filesUnder(['src', 'bindings', 'js', 'cmake'], /\./);
  if (sources.some((file) => changedAt(file) > builtAt)) await buildPackage(packagedModules());
}

/** The package as Node loads it from dist/. */
export function importPackage(): Promise<typeof import('tfjs-backend-argand')> {
  return import(pathToFileURL(ENTRY).href);
}

export function importLinalg(): Promise<typeof import('tfjs-backend-argand/linalg')> {
  return import(pathToFileURL('dist/node/linalg.mjs').href);
}

export function importOnnx(): Promise<typeof import('tfjs-backend-argand/onnx')> {
  return import(pathToFileURL('dist/node/onnx.mjs').href);
}
