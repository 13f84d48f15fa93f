// Networks as streams: the time of each block, and the garbage of a minute.
import { readFileSync } from 'node:fs';
import { GCProfiler } from 'node:v8';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Stream } from 'tfjs-backend-argand';
import { importOnnx } from '../scripts/lib/build.js';
import { SILERO } from './onnx/networks.js';
import { noise, type Tools } from './workload.js';

const SAMPLE_RATE = 48000;
const FRAMING = { frameLength: 512, frameStep: 128 };
const BINS = 257;
const UNITS = 128;
const BLOCK = 128;
const BLOCKS_A_MINUTE = (60 * SAMPLE_RATE) / BLOCK;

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

async function voiceDetector({ tf, ag }: Pick<Tools, 'tf' | 'ag'>): Promise<Stream> {
  const vad = (await importOnnx()).loadOnnx(readFileSync(SILERO));
  const listen = (input: Tensor, state: Tensor) => {
    const { output, stateN } = vad.run({ input, state, sr: 16000 });
    return { report: { speech: output }, state: [stateN] };
  };
  const meter = new Float32Array(1);
  return ag.createStream(listen, {
    sampleRate: 16000,
    hostRate: SAMPLE_RATE,
    domain: 'time',
    frameLength: 576,
    frameStep: 512,
    state: [tf.zeros([2, 1, 128])],
    onReport: ({ speech }) => meter.set(speech),
  });
}

function timeBlocks(name: string, stream: Stream): string {
  const inputs = [noise(BLOCK)];
  const outputs = Array.from({ length: stream.outputChannels }, () => new Float32Array(BLOCK));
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
  const blockMs = (1000 * BLOCK) / SAMPLE_RATE;
  const row = (name: string, ms: number) =>
    `  ${name.padEnd(36)}${((100 * ms) / blockMs).toFixed(2).padStart(9)}%${`${(1000 * ms).toFixed(1)} µs`.padStart(12)}`;
  return [
    `Real time: ${name}, as a share of a block at 48 kHz`,
    row('mean block', times.reduce((sum, time) => sum + time) / times.length),
    row('99.9th percentile', times[Math.floor(0.999 * times.length)]),
    `  garbage collections in a minute of audio: ${collections}`,
  ].join('\n');
}

export async function benchRealTime(tools: Pick<Tools, 'tf' | 'ag'>): Promise<string> {
  const { tf, ag } = tools;
  ag.setThreadsCount(1);
  await tf.setBackend('wasm');
  const denoising = ag.createStream(denoiser(tools), { ...FRAMING, state: [tf.zeros([1, UNITS])] });
  return [
    timeBlocks(`a 512/128 denoiser with a GRU of ${UNITS} units`, denoising),
    timeBlocks('Silero VAD at 16 kHz, with reports', await voiceDetector(tools)),
  ].join('\n');
}
