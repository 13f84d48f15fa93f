// Shapes with a short last axis, and work that has two spellings. Both invite a slow path.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { DType } from 'tfjs-backend-argand';
import { type Call, noise, noiseTensor, type Tools, type Workload, workload } from './workload.js';

const short = (name: string, shapes: number[][], call: Call) =>
  workload('Short axes', name, shapes, call);

function spelled(
  name: string,
  shapes: number[][],
  call: Call,
  plainer: Call,
  dtype?: DType,
): Workload {
  const either: Call = (tools, ...inputs) =>
    tools.tf.tidy(() => (tools.side === 'respelled' ? plainer : call)(tools, ...inputs));
  return workload('Spellings', name, shapes, either, { peer: 'respelled', dtype });
}

/** A compiled `fn` of `args`, beside the same call uncompiled. */
function compiled<Args extends unknown[]>(
  name: string,
  make: (tools: Tools) => [fn: (...args: Args) => Tensor, ...args: Args],
): Workload {
  const prepare = (tools: Tools) => {
    const [fn, ...args] = make(tools);
    const call = tools.side === 'respelled' ? fn : tools.ag.compile(fn);
    return () => tools.tf.tidy(() => call(...args));
  };
  return { group: 'Spellings', name, peer: 'respelled', prepare };
}

const RGB = [1, 480, 640, 3];
const MILLION = [1024, 1024];
const twice = (shape: number[]) => [shape, shape];

export const CORNERS: Workload[] = [
  short('mean of stereo, 480k', [[480_000, 2]], ({ tf }, x) => tf.mean(x, 1)),
  short('mean colour of an image', [RGB], ({ tf }, x) => tf.mean(x, [1, 2])),
  short('cumsum of 200k rows of 4', [[200_000, 4]], ({ tf }, x) => tf.cumsum(x, 1)),
  short('transpose 100k×3×3', [[100_000, 3, 3]], ({ tf }, x) => tf.transpose(x, [0, 2, 1])),
  short('RGB to planes', [RGB], ({ tf }, x) => tf.transpose(x, [0, 3, 1, 2])),
  short('matMul 10k×3×3×3', twice([10_000, 3, 3]), ({ tf }, a, b) => tf.matMul(a, b)),
  short('avgPool of RGB', [RGB], ({ tf }, x) => tf.avgPool(x, 2, 2, 'valid')),
  short('conv2d 1×1×3×3 of RGB', [RGB, [1, 1, 3, 3]], ({ tf }, x, w) => tf.conv2d(x, w, 1, 'same')),
  short(
    'depthwise 500×2×128',
    [
      [1, 500, 2, 128],
      [3, 3, 128, 1],
    ],
    ({ tf }, x, w) => tf.depthwiseConv2d(x, w, 1, 'same'),
  ),
  short(
    'conv2d of one pixel',
    [
      [1, 1, 1, 256],
      [1, 1, 256, 64],
    ],
    ({ tf }, x, w) => tf.conv2d(x, w, 1, 'same'),
  ),
  short('argMax 32×32000', [[32, 32_000]], ({ tf }, x) => tf.argMax(x, 1)),
  short('topk 2 of 8, 50k rows', [[50_000, 8]], ({ tf }, x) => Object.values(tf.topk(x, 2))),
  short('softmax of 200k pairs', [[200_000, 2]], ({ tf }, x) => tf.softmax(x)),
  short('topk 50k of 500k', [[500_000]], ({ tf }, x) => Object.values(tf.topk(x, 50_000))),

  spelled(
    'einsum of rows; sum of mul',
    twice([100_000, 8]),
    ({ tf }, a, b) => tf.einsum('ij,ij->i', a, b),
    ({ tf }, a, b) => tf.sum(tf.mul(a, b), 1),
  ),
  spelled(
    'mul by a broadcast middle axis; by a full one',
    [
      [100_000, 2, 2],
      [100_000, 1, 2],
      [100_000, 2, 2],
    ],
    ({ tf }, a, b) => tf.mul(a, b),
    ({ tf }, a, _, c) => tf.mul(a, c),
  ),
  spelled(
    'correlate whole samples; others',
    [[60_000]],
    ({ tf, ag }, x) => ag.correlate(tf.round(tf.mul(x, 30_000)), tf.round(tf.mul(x, 30_000))),
    ({ tf, ag }, x) => ag.correlate(tf.abs(tf.mul(x, 30_000)), tf.abs(tf.mul(x, 30_000))),
  ),
  spelled(
    'upfirdn of 20001 taps; convolve',
    [[200_000], [20_001]],
    ({ ag }, x, taps) => ag.upfirdn(taps, x),
    ({ ag }, x, taps) => ag.convolve(x, taps),
  ),
  spelled(
    'resample 2000 rows of 400; one row',
    [[2000, 400]],
    ({ ag }, x) => ag.resample(x, { from: 48_000, to: 16_000 }),
    ({ tf, ag }, x) => ag.resample(tf.reshape(x, [-1]), { from: 48_000, to: 16_000 }),
  ),
  spelled(
    'solve by broadcasting; for columns',
    [
      [4, 64, 64],
      [200, 1, 64, 1],
    ],
    ({ linalg }, a, b) => linalg.solve(a, b),
    ({ tf, linalg }, a, b) => linalg.solve(a, tf.reshape(b, [64, 200])),
  ),
  spelled(
    'eigvals of 256; of 255',
    [
      [256, 256],
      [255, 255],
    ],
    ({ linalg }, a) => linalg.eigvals(a),
    ({ linalg }, _, b) => linalg.eigvals(b),
  ),
  compiled<[Tensor, Tensor]>('compiled pow by a tensor; uncompiled', (tools) => [
    tools.tf.pow,
    tools.tf.abs(noiseTensor(tools, MILLION)),
    tools.tf.scalar(0.5),
  ]),
  compiled<[Float32Array]>('compiled, of a typed array; uncompiled', ({ tf }) => [
    (values) => tf.exp(tf.tensor(values)),
    noise(1_000_000),
  ]),
  spelled(
    'complex pow 2; square',
    [MILLION],
    ({ ag }, z) => ag.pow(z, 2),
    ({ ag }, z) => ag.square(z),
    'complex64',
  ),
  spelled(
    'pow 0.5; sqrt',
    [MILLION],
    ({ tf }, x) => tf.pow(tf.abs(x), 0.5),
    ({ tf }, x) => tf.sqrt(tf.abs(x)),
  ),
  spelled(
    "A'x; x'A",
    [
      [2048, 1024],
      [2048, 1],
    ],
    ({ tf }, a, x) => tf.matMul(a, x, true),
    ({ tf }, a, x) => tf.matMul(x, a, true),
  ),
  spelled(
    'sin of large angles; small',
    [MILLION],
    ({ tf }, x) => tf.sin(tf.mul(x, 1e7)),
    ({ tf }, x) => tf.sin(tf.mul(x, 3)),
  ),
  spelled(
    'log of ReLU; of abs',
    [MILLION],
    ({ tf }, x) => tf.log(tf.relu(x)),
    ({ tf }, x) => tf.log(tf.abs(x)),
  ),
];
