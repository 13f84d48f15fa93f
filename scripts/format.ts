// usage: npm run format      Rewrites the sources as the formatters want them.

import { packageProgram, run } from './lib/shell.js';
import { cppFiles } from './lib/sources.js';
import { nativeEnvironment } from './lib/toolchain.js';

run('clang-format', ['-i', ...cppFiles()], nativeEnvironment());
run(packageProgram('biome'), ['check', '--write']);
