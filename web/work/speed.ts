import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import type { Progress } from './progress.js';

interface Workload {
  /** Of its arguments. */
  shapes: number[][];
  run(...inputs: tf.Tensor[]): tf.Tensor;
}

/** The page's text gives these two. */
const WARM_UP_CALLS = 3;
const RUNS = 5;

/** A run is as many calls as take this long, because a browser's clock is coarse. */
const RUN_MS = 20;

const WORKLOADS: Record<string, Workload> = {
  'FFT 16 × 1024': {
    shapes: [
      [16, 1024],
      [16, 1024],
    ],
    run: (re, im) => tf.spectral.fft(tf.complex(re, im)),
  },
  'STFT of 4000': { shapes: [[4000]], run: (x) => tf.signal.stft(x as tf.Tensor1D, 512, 160) },
  'matMul 256²': {
    shapes: [
      [256, 256],
      [256, 256],
    ],
    run: (a, b) => tf.matMul(a, b),
  },
  'conv2d 48² × 32': {
    shapes: [
      [1, 48, 48, 32],
      [3, 3, 32, 32],
    ],
    run: (x, filter) => tf.conv2d(x as tf.Tensor4D, filter as tf.Tensor4D, 1, 'same'),
  },
  '5 ops on 250k': {
    shapes: [[250_000], [250_000]],
    run: (x, y) => tf.sqrt(tf.add(tf.square(tf.sub(x, y)), tf.abs(x))),
  },
  'RNN, 50 steps': {
    shapes: [
      [50, 1, 64],
      [64, 64],
    ],
    run: (steps, weights) =>
      tf.unstack(steps).reduce((state, x) => tf.tanh(tf.add(tf.matMul(state, weights), x))),
  },
};

function bestMilliseconds(run: Workload['run'], shapes: number[][]): number {
  const inputs = shapes.map((shape) => tf.randomUniform(shape, -1, 1, 'float32', 1));
  const call = () => tf.tidy(() => run(...inputs)).dispose();
  for (let i = 0; i < WARM_UP_CALLS; i++) call();
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    let calls = 0;
    for (; performance.now() < start + RUN_MS; calls++) call();
    return (performance.now() - start) / calls;
  });
  tf.dispose(inputs);
  return Math.min(...times);
}

export async function race(progress: Progress) {
  await import('@tensorflow/tfjs-backend-cpu');
  const rows = [];
  for (const [name, { shapes, run }] of Object.entries(WORKLOADS)) {
    await tf.setBackend('cpu');
    const cpu = bestMilliseconds(run, shapes);
    await tf.setBackend('wasm');
    const program = ag.compile(run, { strict: true });
    const [uncompiled, compiled] = [run, program].map((f) => bestMilliseconds(f, shapes));
    program.dispose();
    rows.push({ name, cpu, uncompiled, compiled });
    await progress(rows.length / Object.keys(WORKLOADS).length);
  }
  return { rows, build: (tf.backend() as ag.BackendWasm).build, threads: ag.getThreadsCount() };
}
