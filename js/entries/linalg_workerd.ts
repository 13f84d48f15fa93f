// The entry for linear algebra on Cloudflare Workers.
import compiled from '../builds/linalg.wasm';
import { useBinary } from '../linalg/module.js';

export * from '../linalg/exports.js';

useBinary(() => compiled);
