// The entry for Node, Deno and Bun.
import { gunzipSync } from 'node:zlib';
import { PACKED_BUILDS } from '../builds/table.js';
import { install } from '../install.js';
import { unpacking } from '../runtime/builds.js';

export * from '../exports.js';

// In one chunk, which saves joining many.
install(unpacking(PACKED_BUILDS, (gzipped) => gunzipSync(gzipped, { chunkSize: 2 ** 20 })));
