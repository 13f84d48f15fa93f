// usage: npm run build [-- plain]      All four builds, or only those named, which is quicker.
import { buildPackage } from './lib/build.js';

const names = process.argv.slice(2);
await buildPackage(names.length > 0 ? [...names, 'linalg'] : undefined);
