// The entry for Node, Deno and Bun.
import { gunzipSync } from 'node:zlib';
import { PACKED_BUILDS } from '../builds/table.js';
import { install } from '../install.js';
import { unpacking } from '../runtime/builds.js';

export * from '../exports.js';

// The chunk size exceeds a whole binary, so zlib need not join pieces.
install(unpacking(PACKED_BUILDS, (gzipped) => gunzipSync(gzipped, { chunkSize: 2 ** 20 })));
