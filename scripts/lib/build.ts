import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { BUILDS } from './builds.js';
import { buildPreset } from './cmake.js';
import { smallestGzipOf } from './compress.js';
import { packagedBuilds, writePackage } from './package.js';
import { announce, changedAt, filesUnder } from './shell.js';
import { wasmEnvironment, wasmOptOf } from './toolchain.js';

const ENTRY = 'dist/node/index.mjs';

/** Brings dist/ up to date, with the wanted builds in it and the plain one, which all fall back on. */
export async function buildPackage(wanted: string[] = BUILDS): Promise<void> {
  const names = [...new Set(['plain', ...wanted])];
  const env = wasmEnvironment();
  announce(`Compiling WebAssembly: ${names.join(', ')} (the first time takes a few minutes)`);
  buildPreset('wasm', env, [...names, 'linalg']);
  announce('Writing dist/');
  // Fewer builds are for the edit loop, where time matters more than size.
  const isWhole = names.length === BUILDS.length;
  await writePackage(names, async (file) =>
    isWhole ? smallestGzipOf(file, wasmOptOf(env)) : gzipSync(readFileSync(file)),
  );
}

/** If a source is newer than dist/, rebuilds the builds that it holds: at first, only the plain one. */
export async function ensurePackage(): Promise<void> {
  const builtAt = changedAt(ENTRY);
  const sources = filesUnder(['src', 'bindings', 'js', 'cmake'], /\./);
  if (sources.some((file) => changedAt(file) > builtAt)) await buildPackage(packagedBuilds());
}

/** The package as Node loads it from dist/. */
export function importPackage(): Promise<typeof import('tfjs-backend-argand')> {
  return import(pathToFileURL(ENTRY).href);
}

export function importLinalg(): Promise<typeof import('tfjs-backend-argand/linalg')> {
  return import(pathToFileURL('dist/node/linalg.mjs').href);
}
