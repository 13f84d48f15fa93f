// usage: npm run web      Builds the workbench into build/web, a static folder, and serves it.
import { build, preview } from 'vite';
import { buildPackage } from './lib/build.js';
import { announce } from './lib/shell.js';

const config = { configFile: 'web/vite.config.ts' };

await buildPackage();
announce('Building the page into build/web');
await build(config);
(await preview(config)).printUrls();
