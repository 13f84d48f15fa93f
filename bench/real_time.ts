// A recurrent denoiser as a stream: the time of each block, and the garbage of a minute.
import { GCProfiler } from 'node:v8';
import type { Tensor } from '@tensorflow/tfjs-core';
import { noise, type Tools } from './workload.js';

const SAMPLE_RATE = 48000;
const FRAMING = { frameLength: 512, frameStep: 128 };
const BINS = 257;
const UNITS = 128;
const BLOCKS_A_MINUTE = (60 * SAMPLE_RATE) / FRAMING.frameStep;

function denoiser({ tf, ag }: Pick<Tools, 'tf' | 'ag'>) {
  const weights = (...shape: number[]) => tf.randomNormal(shape, 0, 0.05, 'float32', 1);
  const dense = (inputs: number, outputs: number) => {
    const [matrix, bias] = [weights(inputs, outputs), weights(outputs)];
    return (x: Tensor) => tf.add(tf.matMul(x, matrix), bias);
  };
  const [fromInput, fromHidden, toMask] = [
    dense(BINS, 3 * UNITS),
    dense(UNITS, 3 * UNITS),
    dense(UNITS, BINS),
  ];
  return (spectrum: Tensor, hidden: Tensor) => {
    const x = tf.split(fromInput(tf.log1p(ag.abs(spectrum))), 3, 1);
    const h = tf.split(fromHidden(hidden), 3, 1);
    const [update, reset] = [0, 1].map((gate) => tf.sigmoid(tf.add(x[gate], h[gate])));
    const candidate = tf.tanh(tf.add(x[2], tf.mul(reset, h[2])));
    const next = tf.add(candidate, tf.mul(update, tf.sub(hidden, candidate)));
    return [ag.mul(spectrum, tf.sigmoid(toMask(next))), next];
  };
}

export async function benchRealTime(tools: Pick<Tools, 'tf' | 'ag'>): Promise<string> {
  const { tf, ag } = tools;
  ag.setThreadsCount(1);
  await tf.setBackend('wasm');
  const stream = ag.createStream(denoiser(tools), { ...FRAMING, state: [tf.zeros([1, UNITS])] });
  const [inputs, outputs] = [[noise(FRAMING.frameStep)], [new Float32Array(FRAMING.frameStep)]];
  const playMinute = () => {
    for (let block = 0; block < BLOCKS_A_MINUTE; block++) stream.process(inputs, outputs);
  };
  playMinute();

  // Apart from the timing, because reading the clock leaves garbage of its own.
  const profiler = new GCProfiler();
  profiler.start();
  playMinute();
  const collections = profiler.stop().statistics.length;

  const times = new Float64Array(BLOCKS_A_MINUTE);
  for (let block = 0; block < times.length; block++) {
    const start = performance.now();
    stream.process(inputs, outputs);
    times[block] = performance.now() - start;
  }
  times.sort();
  const blockMs = (1000 * FRAMING.frameStep) / SAMPLE_RATE;
  const row = (name: string, ms: number) =>
    `  ${name.padEnd(36)}${((100 * ms) / blockMs).toFixed(2).padStart(9)}%${`${(1000 * ms).toFixed(1)} µs`.padStart(12)}`;
  return [
    `Real time: a 512/128 denoiser with a GRU of ${UNITS} units, as a share of a block at 48 kHz`,
    row('mean block', times.reduce((sum, time) => sum + time) / times.length),
    row('99.9th percentile', times[Math.floor(0.999 * times.length)]),
    `  garbage collections in a minute of audio: ${collections}`,
  ].join('\n');
}
