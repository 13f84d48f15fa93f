// The entry for Node, Deno and Bun.
import { PACKED_BUILDS } from '../builds/table.js';
import { install } from '../install.js';
import { unpacking } from '../runtime/builds.js';

export * from '../exports.js';

install(unpacking(PACKED_BUILDS));
