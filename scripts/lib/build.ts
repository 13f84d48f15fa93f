import { pathToFileURL } from 'node:url';
import { BUILDS } from './builds.js';
import { buildPreset } from './cmake.js';
import { packagedBuilds, writePackage } from './package.js';
import { announce, changedAt, filesUnder } from './shell.js';
import { wasmEnvironment } from './toolchain.js';

const ENTRY = 'dist/node/index.mjs';

/** Brings dist/ up to date, with the wanted builds in it and the plain one, which all fall back on. */
export async function buildPackage(wanted: string[] = BUILDS): Promise<void> {
  const names = [...new Set(['plain', ...wanted])];
  const env = wasmEnvironment();
  announce(`Compiling WebAssembly: ${names.join(', ')} (the first time takes a few minutes)`);
  buildPreset('wasm', env, [...names, 'linalg']);
  announce('Writing dist/');
  await writePackage(names);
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
