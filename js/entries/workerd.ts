// The entry for Cloudflare Workers, which take WebAssembly only as an imported module.
import { createModule } from '../builds/glue.js';
import compiled from '../builds/plain.wasm';
import { install } from '../install.js';

export * from '../exports.js';

install({ plain: async () => ({ compiled, createModule }) });
