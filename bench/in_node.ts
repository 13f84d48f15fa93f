// The process of one side: takes a Request as its argument, and prints the times.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { importLinalg, importPackage } from '../scripts/lib/build.js';
import { startLapack } from './lapack.js';
import { measure } from './measure.js';

// In a variable, because that package has no types.
const PFFFT = '@echogarden/pffft-wasm/simd';

const require = createRequire(import.meta.url);
const ofLapack = (file: string) => readFileSync(require.resolve(`emlapack/${file}`));

const times = await measure(JSON.parse(process.argv[2]), {
  argand: importPackage,
  linalg: importLinalg,
  lapack: () => startLapack(`${ofLapack('wasm.js')}`, ofLapack('emlapack.wasm'), require),
  official: () => import('@tensorflow/tfjs-backend-wasm'),
  pffft: () => import(PFFFT),
});
console.log(JSON.stringify(times));
