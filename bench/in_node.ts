// The process of one side: takes a Request as its argument, and prints the times.
import { importPackage } from '../scripts/lib/build.js';
import { measure } from './measure.js';

// In a variable, because that package has no types.
const PFFFT = '@echogarden/pffft-wasm/simd';

const times = await measure(JSON.parse(process.argv[2]), {
  argand: importPackage,
  official: () => import('@tensorflow/tfjs-backend-wasm'),
  pffft: () => import(PFFFT),
});
console.log(JSON.stringify(times));
