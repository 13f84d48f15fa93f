// The entry for hosts without `import()`, which may also lack streams: service workers and worklets.
import { gunzipSync } from 'fflate';
import { createModule, packed } from '../builds/static.js';
import { install } from '../install.js';
import { unpacking } from '../runtime/builds.js';

export * from '../exports.js';

install(unpacking({ plain: async () => ({ packed, inflate: gunzipSync, createModule }) }));
