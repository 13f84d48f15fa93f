import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';

const TIME_EACH_MS = 150;

const noise = (...shape: number[]) => tf.randomUniform(shape, -1, 1, 'float32', 1);

/** Each makes its inputs, and returns the call to time. */
const WORKLOADS: Record<string, () => () => tf.Tensor> = {
  'FFT 16 × 1024': () => {
    const z = tf.complex(noise(16, 1024), noise(16, 1024));
    return () => tf.spectral.fft(z);
  },
  'STFT of 8000': () => {
    const x = noise(8000) as tf.Tensor1D;
    return () => tf.signal.stft(x, 512, 160);
  },
  'matMul 256²': () => {
    const a = noise(256, 256);
    return () => tf.matMul(a, a);
  },
  'conv2d 48² × 32': () => {
    const [x, filter] = [noise(1, 48, 48, 32), noise(3, 3, 32, 32)] as tf.Tensor4D[];
    return () => tf.conv2d(x, filter, 1, 'same');
  },
  'tanh of 500k': () => {
    const x = noise(500_000);
    return () => tf.tanh(x);
  },
};

/** Calls are timed in batches, because a browser's clock is coarse. */
async function bestMilliseconds(backend: string, prepare: () => () => tf.Tensor): Promise<number> {
  await tf.setBackend(backend);
  return tf.tidy(() => {
    const call = prepare();
    let best = Number.POSITIVE_INFINITY;
    for (const end = performance.now() + TIME_EACH_MS; performance.now() < end; ) {
      const start = performance.now();
      let calls = 0;
      for (; performance.now() < start + 10; calls++) call().dispose();
      best = Math.min(best, (performance.now() - start) / calls);
    }
    return best;
  });
}

export async function race(progress: (fraction: number) => void) {
  await import('@tensorflow/tfjs-backend-cpu');
  const rows = [];
  for (const [name, prepare] of Object.entries(WORKLOADS)) {
    const cpuMs = await bestMilliseconds('cpu', prepare);
    rows.push({ name, cpuMs, wasmMs: await bestMilliseconds('wasm', prepare) });
    progress(rows.length / Object.keys(WORKLOADS).length);
  }
  return { rows, build: (tf.backend() as ag.BackendWasm).build, threads: ag.getThreadsCount() };
}
