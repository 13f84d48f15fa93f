import type * as Core from '@tensorflow/tfjs-core';
import type * as Argand from 'tfjs-backend-argand';
import { CORNERS } from './corners.js';
import { LINALG } from './linalg.js';
import { MODELS } from './models.js';
import { ORDER } from './order.js';
import { PROGRAMS } from './programs.js';
import { SIGNALS } from './signals.js';
import { sizeOf, type Workload, workload } from './workload.js';

/** The usual convention: 5 n log2 n for a complex transform, and half that for a real one. */
function transforms(
  rows: number,
  length: number,
  isReal: boolean,
  peerLength = length,
): Partial<Workload> {
  const flops = (isReal ? 2.5 : 5) * rows * length * Math.log2(length);
  return { peer: 'pffft', flops, transforms: { rows, length: peerLength, isReal } };
}

const fft = (
  rows: number,
  n: number,
  group = 'Complex FFT',
  peerLength = n,
  dtype: Argand.DType = 'complex64',
) =>
  workload(
    group,
    `fft ${rows}×${n}${dtype === 'complex128' ? ' double' : ''}`,
    [[rows, n]],
    ({ ag }, z) => ag.fft(z),
    {
      ...transforms(rows, n, false, peerLength),
      dtype,
    },
  );

const rfft = (rows: number, n: number, group = 'Real FFT', peerLength = n) =>
  workload(
    group,
    `rfft ${rows}×${n}`,
    [[rows, n]],
    ({ ag }, x) => ag.rfft(x),
    transforms(rows, n, true, peerLength),
  );

const matMul = (m: number, k: number, n: number) =>
  workload(
    'Dense',
    `matMul ${m}×${k}×${n}`,
    [
      [m, k],
      [k, n],
    ],
    ({ tf }, a, b) => tf.matMul(a, b),
    { flops: 2 * m * k * n },
  );

const conv = (side: number, filter: number[], stride: number) =>
  workload(
    'Dense',
    `conv2d ${side}², ${filter.join('×')}, stride ${stride}`,
    [[1, side, side, filter[2]], filter],
    ({ tf }, x, w) => tf.conv2d(x, w, stride, 'same'),
    { flops: 2 * (side / stride) ** 2 * sizeOf(filter) },
  );

const depthwise = (side: number, channels: number, stride: number, taps = 3) =>
  workload(
    'Dense',
    `depthwise ${taps === 3 ? '' : `${taps}×${taps}, `}${side}²×${channels}, stride ${stride}`,
    [
      [1, side, side, channels],
      [taps, taps, channels, 1],
    ],
    ({ tf }, x, w) => tf.depthwiseConv2d(x, w, stride, 'same'),
    { flops: 2 * taps ** 2 * (side / stride) ** 2 * channels },
  );

const MILLION = [1024, 1024];
const IMAGE = [1, 112, 112, 64];

/** PFFFT has neither these lengths nor doubles: it does the next length that it has, in float32. */
const BEYOND = 'Beyond PFFFT';

export const WORKLOADS: Workload[] = [
  fft(256, 256),
  fft(128, 480),
  fft(64, 1024),
  fft(16, 4096),
  fft(1, 65536),
  fft(1, 1048576),
  rfft(256, 512),
  rfft(128, 480),
  rfft(64, 2048),
  rfft(1, 65536),
  workload(
    'Real FFT',
    'stft 3000×512',
    [[512 + 160 * 2999]],
    ({ ag }, x) => ag.stft(x, { frameLength: 512, frameStep: 160 }),
    transforms(3000, 512, true),
  ),

  fft(2048, 31, BEYOND, 32),
  fft(128, 441, BEYOND, 480),
  rfft(128, 441, BEYOND, 480),
  fft(64, 1001, BEYOND, 1024),
  fft(64, 1009, BEYOND, 1024),
  rfft(1, 44100, BEYOND, 46080),
  fft(1, 65537, BEYOND, 69120),
  fft(64, 1024, BEYOND, 1024, 'complex128'),

  matMul(256, 256, 256),
  matMul(1024, 1024, 1024),
  matMul(1, 1024, 1024),
  conv(56, [3, 3, 64, 64], 1),
  conv(28, [1, 1, 192, 64], 1),
  conv(224, [3, 3, 3, 32], 2),
  conv(64, [5, 5, 32, 64], 1),
  conv(4, [3, 3, 256, 256], 1),
  conv(128, [5, 5, 8, 1], 1),
  conv(256, [5, 5, 1, 1], 1),
  workload(
    'Dense',
    'conv2d 1×1024, 1×3×96×96',
    [
      [1, 1, 1024, 96],
      [1, 3, 96, 96],
    ],
    ({ tf }, x, w) => tf.conv2d(x, w, 1, 'same'),
    { flops: 2 * 1024 * 3 * 96 * 96 },
  ),
  workload(
    'Dense',
    'conv2dTranspose 1×4096, 1×8×2×24, stride 4',
    [
      [1, 1, 4096, 24],
      [1, 8, 2, 24],
    ],
    ({ tf }, x, w) => tf.conv2dTranspose(x, w, [1, 1, 16384, 2], [1, 4], 'same'),
    { flops: 2 * 4096 * 8 * 2 * 24 },
  ),
  depthwise(112, 32, 1),
  depthwise(56, 144, 2),
  depthwise(28, 96, 1, 7),
  workload(
    'Dense',
    'batched matMul 12×128×64×128',
    [
      [12, 128, 64],
      [12, 128, 64],
    ],
    ({ tf }, a, b) => tf.matMul(a, b, false, true),
    { flops: 2 * 12 * 128 * 64 * 128 },
  ),
  workload(
    'Dense',
    'training step 64×784×256×10',
    [
      [64, 784],
      [784, 256],
      [256, 10],
    ],
    ({ tf }, x, first, second) =>
      tf.tidy(() => {
        const loss = (a: Core.Tensor, b: Core.Tensor) =>
          tf.mean(tf.square(tf.matMul(tf.relu(tf.matMul(x, a)), b)));
        return tf
          .grads(loss)([first, second])
          .map((gradient, i) => tf.sub([first, second][i], tf.mul(gradient, 0.01)));
      }),
  ),

  workload('Memory-bound', 'add 1M', [MILLION, MILLION], ({ tf }, a, b) => tf.add(a, b)),
  workload('Memory-bound', 'exp 1M', [MILLION], ({ tf }, x) => tf.exp(x)),
  workload('Memory-bound', 'sigmoid 1M', [MILLION], ({ tf }, x) => tf.sigmoid(x)),
  workload('Memory-bound', 'softmax 1M', [MILLION], ({ tf }, x) => tf.softmax(x)),
  workload('Memory-bound', 'sum rows 1M', [MILLION], ({ tf }, x) => tf.sum(x, 1)),
  workload('Memory-bound', 'transpose 1M', [MILLION], ({ tf }, x) => tf.transpose(x)),
  workload('Memory-bound', 'concat channels', [IMAGE, IMAGE], ({ tf }, a, b) =>
    tf.concat([a, b], 3),
  ),
  workload('Memory-bound', 'maxPool 112²×64', [IMAGE], ({ tf }, x) => tf.maxPool(x, 3, 2, 'same')),
  workload('Memory-bound', 'add 4 elements', [[4], [4]], ({ tf }, a, b) => tf.add(a, b)),

  workload(
    'Complex',
    'mul 256k',
    [
      [512, 512],
      [512, 512],
    ],
    ({ tf }, a, b) => tf.mul(a, b),
    { peer: 'cpu', dtype: 'complex64' },
  ),
  workload(
    'Complex',
    'tf.signal.stft of 16000',
    [[16000]],
    ({ tf }, x) => tf.signal.stft(tf.reshape(x, [-1]), 512, 160),
    { peer: 'cpu' },
  ),

  ...MODELS,
  ...CORNERS,
  ...SIGNALS,
  ...ORDER,
  ...LINALG,
  ...PROGRAMS,
];
