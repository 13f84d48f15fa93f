import { buildPreset } from './cmake.js';
import { BUILDS, writePackage } from './package.js';
import { announce } from './shell.js';
import { wasmEnvironment } from './toolchain.js';

/** Brings dist/ up to date, with the named WebAssembly builds in it. */
export async function buildPackage(names: string[] = BUILDS): Promise<void> {
  const env = wasmEnvironment();
  announce(`Compiling WebAssembly: ${names.join(', ')} (the first time takes a few minutes)`);
  buildPreset('wasm', env, names);
  announce('Writing dist/');
  await writePackage(names);
}
