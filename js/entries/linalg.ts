// The entry for linear algebra. Its functions are synchronous, so the module is inflated and
// compiled synchronously too.
import { gunzipSync } from 'fflate';
import { packed } from '../builds/linalg.js';
import { useBinary } from '../linalg/module.js';

export * from '../linalg/exports.js';

useBinary(() => new WebAssembly.Module(gunzipSync(packed)));
