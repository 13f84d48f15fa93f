// The process of a measurement that has no peer: takes its name, and prints its report.
import * as tf from '@tensorflow/tfjs-core';
import { importPackage } from '../scripts/lib/build.js';
import { benchRealTime } from './real_time.js';

const ag = await importPackage();

/** In milliseconds of CPU time. */
async function benchInitialisation(): Promise<string> {
  ag.setThreadsCount(1);
  // Until the work of loading is over.
  await new Promise((resolve) => setTimeout(resolve, 500));
  const before = process.cpuUsage();
  await tf.setBackend('wasm');
  const { user, system } = process.cpuUsage(before);
  return ((user + system) / 1000).toFixed(1);
}

console.log(
  await (process.argv[2] === 'Real time' ? benchRealTime({ tf, ag }) : benchInitialisation()),
);
