// The entry for script tags. It holds the plain build, and fetches a better one from beside itself.
import * as plain from '../builds/plain.js';
import { type Converter, registerGraphOps } from '../graph/index.js';
import { install } from '../install.js';
import { type PackedBuilds, unpacking } from '../runtime/builds.js';

export * from '../exports.js';

// The script's address is undefined under importScripts, and empty for an inline script.
const ownAddress = (globalThis.document?.currentScript as HTMLScriptElement | undefined)?.src;

const builds: PackedBuilds = { plain: async () => plain };
for (const name of ['relaxed', 'plain-threads', 'relaxed-threads'] as const) {
  if (ownAddress) builds[name] = () => import(new URL(`builds/${name}.js`, ownAddress).href);
}

/** The scripts of tfjs and of its converter both put the converter's exports on `tf`. */
function registerWithConverter(): void {
  const { tf } = globalThis as { tf?: Partial<Converter> };
  if (tf?.GraphModel) registerGraphOps(tf as Converter);
}

registerWithConverter();
// The converter's script may load after this one, so its ops are registered when the backend
// starts. No model with weights can load sooner.
install(unpacking(builds), registerWithConverter);
