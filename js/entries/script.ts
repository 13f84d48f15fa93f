// The entry for script tags. It holds the plain build, and fetches a better one from beside itself.
import * as plain from '../builds/plain.js';
import { type Converter, registerGraphOps } from '../graph/index.js';
import { install } from '../install.js';
import { inflateByStream, type PackedBuilds, unpacking } from '../runtime/builds.js';

export * from '../exports.js';

// Unknown under importScripts, and empty for an inline script.
const ownAddress = (globalThis.document?.currentScript as HTMLScriptElement | undefined)?.src;

const builds: PackedBuilds = { plain: async () => plain };
for (const name of ['relaxed', 'plain-threads', 'relaxed-threads'] as const) {
  if (ownAddress) builds[name] = () => import(new URL(`builds/${name}.js`, ownAddress).href);
}

/** The scripts of tfjs and of its converter both put the converter's exports on `tf`. */
function mendConverter(): void {
  const { tf } = globalThis as { tf?: Partial<Converter> };
  if (tf?.GraphModel) registerGraphOps(tf as Converter);
}

mendConverter();
// The converter's script may follow this one. No model with weights can load before a backend starts.
install(unpacking(builds, inflateByStream), mendConverter);
