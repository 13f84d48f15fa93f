// The entry for bundlers. Each build is a chunk, and a page fetches one.
import { PACKED_BUILDS } from './builds/table.js';
import { install } from './install.js';
import { unpacking } from './runtime/builds.js';

export * from './exports.js';

install(unpacking(PACKED_BUILDS));
