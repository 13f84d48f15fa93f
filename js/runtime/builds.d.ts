import type { Build, BuildName } from './module.js';

/** A loader for each build that the package holds. scripts/lib/package.ts writes this module. */
export const BUILDS: Partial<Record<BuildName, () => Promise<Build>>>;
