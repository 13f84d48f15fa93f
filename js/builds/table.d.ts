// scripts/lib/builds.ts writes the modules that this folder declares.
import type { PackedBuilds } from '../runtime/builds.js';

/** An `import()` for each build that the package holds. */
export const PACKED_BUILDS: PackedBuilds;
