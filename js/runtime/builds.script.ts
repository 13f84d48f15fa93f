// The table of builds.d.ts for the script-tag file, which embeds the plain build.
import * as plain from 'build:plain';
import type { Build, BuildName } from './module.js';

// Unknown under importScripts, and empty for an inline script.
const ownAddress = (globalThis.document?.currentScript as HTMLScriptElement | undefined)?.src;

function besideThisFile(name: BuildName): (() => Promise<Build>) | undefined {
  return ownAddress ? () => import(new URL(`builds/${name}.js`, ownAddress).href) : undefined;
}

export const BUILDS: Partial<Record<BuildName, () => Promise<Build>>> = {
  plain: async () => plain,
  relaxed: besideThisFile('relaxed'),
  'plain-threads': besideThisFile('plain-threads'),
  'relaxed-threads': besideThisFile('relaxed-threads'),
};
