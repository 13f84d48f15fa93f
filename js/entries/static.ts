// The entry for hosts without `import()`, which may also lack streams: service workers and worklets.
import { gunzipSync } from 'fflate';
import * as plain from '../builds/plain.js';
import { install } from '../install.js';
import { unpacking } from '../runtime/builds.js';

export * from '../exports.js';

install(unpacking({ plain: async () => plain }, gunzipSync));
