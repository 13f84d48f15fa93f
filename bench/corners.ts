// Shapes with a short last axis, and work that has two spellings. Both invite a slow path.
import type { DType } from 'tfjs-backend-argand';
import { type Call, type Workload, workload } from './workload.js';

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
  short('topk 50k of 500k', [[500_000]], ({ tf }, x) => Object.values(tf.topk(x, 50_000))),

  spelled(
    'einsum of rows; sum of mul',
    twice([100_000, 8]),
    ({ tf }, a, b) => tf.einsum('ij,ij->i', a, b),
    ({ tf }, a, b) => tf.sum(tf.mul(a, b), 1),
  ),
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
