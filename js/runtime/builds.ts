import type { Build, BuildName } from './module.js';

/** Each import is written out, so that bundlers give each build a chunk and a page fetches one. */
export const BUILDS: Partial<Record<BuildName, () => Promise<Build>>> = {
  plain: () => import('build:plain'),
  relaxed: () => import('build:relaxed'),
  'plain-threads': () => import('build:plain-threads'),
  'relaxed-threads': () => import('build:relaxed-threads'),
};
