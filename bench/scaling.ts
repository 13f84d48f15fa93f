// How time and memory grow when an input grows tenfold.
import type * as Core from '@tensorflow/tfjs-core';
import type { WasmMemoryInfo } from 'tfjs-backend-argand';
import type * as Onnx from 'tfjs-backend-argand/onnx';
import { separator, transformer } from './onnx/networks.js';
import { type Tools as AllTools, noise, sizeOf } from './workload.js';

type Tools = Pick<AllTools, 'tf' | 'ag'> & { onnx: typeof Onnx };

type Prepare = (tools: Tools, n: number) => () => Core.TensorContainer;

/** A stretch of noise, repeated: making all of it would take longer than the calls. */
const signal = ({ tf }: Tools, n: number) => {
  const [stretch, values] = [noise(Math.min(n, 2 ** 20)), new Float32Array(n)];
  for (let at = 0; at < n; at += stretch.length) values.set(stretch.subarray(0, n - at), at);
  return tf.tensor(values);
};
const on =
  (call: (tools: Tools, x: Core.Tensor) => Core.TensorContainer): Prepare =>
  (tools, n) => {
    const x = signal(tools, n);
    return () => call(tools, x);
  };

const onnxModel =
  (write: () => Uint8Array, shapeFor: (n: number) => number[]): Prepare =>
  (tools, n) => {
    const [model, shape] = [tools.onnx.loadOnnx(write()), shapeFor(n)];
    const x = tools.tf.reshape(signal(tools, sizeOf(shape)), shape);
    return () => model.run({ x });
  };

/** Six minutes and an hour at 44.1 kHz. */
const RECORDINGS = [360 * 44100, 3600 * 44100];

const CASES: [name: string, sizes: number[], prepare: Prepare][] = [
  ['fft', [1_000_000, 10_000_000], on(({ ag }, x) => ag.fft(x))],
  ['fft, prime length', [400_009, 4_000_037], on(({ ag }, x) => ag.fft(x))],
  [
    'stft',
    [2_000_000, 20_000_000],
    on(({ ag }, x) => ag.stft(x, { frameLength: 512, frameStep: 128 })),
  ],
  ['resample to 16 kHz', RECORDINGS, on(({ ag }, x) => ag.resample(x, { from: 44100, to: 16000 }))],
  ['melSpectrogram', RECORDINGS, on(({ ag }, x) => ag.melSpectrogram(x, { sampleRate: 44100 }))],
  ['mfcc', RECORDINGS, on(({ ag }, x) => ag.mfcc(x, { sampleRate: 44100 }))],
  ['chroma', RECORDINGS, on(({ ag }, x) => ag.chroma(x, { sampleRate: 44100 }))],
  ['onsetStrength', RECORDINGS, on(({ ag }, x) => ag.onsetStrength(x, { sampleRate: 44100 }))],
  ['yin', RECORDINGS, on(({ ag }, x) => ag.yin(x, { sampleRate: 44100, lowHz: 65, highHz: 2000 }))],
  [
    'hpss, frames of 1025',
    // The same durations at 22.05 kHz. At twice that, the input and results alone fill the heap.
    RECORDINGS.map((samples) => Math.round(samples / 1024)),
    ({ tf, ag }, frames) => {
      const magnitudes = tf.tidy(() =>
        tf.tile(tf.abs(tf.tensor(noise(1025), [1, 1025])), [frames, 1]),
      );
      return () => ag.hpss(magnitudes);
    },
  ],
  ['welch', RECORDINGS, on(({ ag }, x) => ag.welch(x))],
  ['sosfilt, order 8', RECORDINGS, on(({ ag }, x) => ag.sosfilt(ag.butter(8, 0.1), x))],
  [
    'convolve, 1000 taps',
    [2_000_000, 20_000_000],
    on(({ tf, ag }, x) => ag.convolve(x, tf.ones([1000]))),
  ],
  [
    'conv2d, 5×5×16×16',
    [2_048_000, 20_480_000],
    on(({ tf }, x) =>
      tf.conv2d(
        tf.reshape<Core.Rank.R3>(x, [-1, 128, 16]),
        tf.ones<Core.Rank.R4>([5, 5, 16, 16]),
        1,
        'same',
      ),
    ),
  ],
  ['sort', RECORDINGS, on(({ ag }, x) => ag.sort(x))],
  ['median', RECORDINGS, on(({ ag }, x) => ag.median(x))],
  ['medianFilter, size 31', RECORDINGS, on(({ ag }, x) => ag.medianFilter(x, { size: 31 }))],
  ['medianFilter, size 4001', RECORDINGS, on(({ ag }, x) => ag.medianFilter(x, { size: 4001 }))],
  ['findPeaks', RECORDINGS, on(({ ag }, x) => ag.findPeaks(x, { distance: 100, prominence: 1 }))],
  ['topk, k = 100', [2_000_000, 20_000_000], on(({ tf }, x) => tf.topk(x, 100))],
  [
    'concat, inputs of 256',
    [10_000, 100_000],
    (tools, n) => {
      const parts = tools.tf.split(signal(tools, 256 * n), n);
      return () => tools.tf.concat(parts);
    },
  ],
  ['ONNX separator', [32_000, 320_000], onnxModel(separator, (n) => [1, 1, n])],
  ['ONNX transformer', [128, 1280], onnxModel(transformer, (n) => [1, n, 256])],
];

/** On a fresh heap, so that its growth is this call's. */
async function measureOnce(tools: Tools, prepare: Prepare, n: number): Promise<string> {
  const { tf } = tools;
  tf.engine().reset();
  await tf.setBackend('wasm');
  const memory = () => tf.memory() as WasmMemoryInfo;
  return tf.tidy(() => {
    const call = prepare(tools, n);
    const times = [0, 1, 2].map(() => {
      const start = performance.now();
      tf.tidy(() => void call());
      return performance.now() - start;
    });
    call();
    const spare = (memory().numBytesInWasmHeap - memory().numBytesInWasm) / 2 ** 20;
    return (
      `${n}`.padStart(10) +
      `${Math.min(...times).toFixed(1)} ms`.padStart(11) +
      `${spare.toFixed(0)} MiB`.padStart(9)
    );
  });
}

export async function benchScaling(
  tools: Tools,
  isChosen: (name: string) => boolean,
): Promise<void> {
  console.log('Size, best time, and heap beyond the live tensors (scratch, plans and free space)');
  for (const [name, sizes, prepare] of CASES.filter(([name]) => isChosen(name))) {
    let line = name.padEnd(24);
    for (const n of sizes) line += await measureOnce(tools, prepare, n);
    console.log(line);
  }
}
