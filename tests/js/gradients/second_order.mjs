import { ag, tf } from '../support/backend.mjs';
import { test } from '../support/check.mjs';
import {
  complexOf as c,
  checkGradients as check,
  kernel,
  realOf as r,
  SINGLE,
  spacedOf,
} from '../support/slopes.mjs';

test('gradients of gradients', () => {
  const framing = { frameLength: 4, frameStep: 2, center: true };
  for (const [f, x] of [
    [(z) => ag.abs(ag.exp(ag.mul(z, z))), c(3)],
    [(z) => ag.angle(tf.cumprod(tf.gather(ag.add(z, 2), [1, 0, 1]))), c(2)],
    [(x) => ag.imag(ag.polar(x, x)), r(3)],
    [(x) => ag.abs(ag.rfft(ag.add(x, [3, 0, 0, 0, 0]))), r(5)],
    [(x) => ag.real(tf.square(ag.stft(x, framing))), r(6)],
    [(x) => ag.istft(tf.square(ag.stft(x, framing)), framing), r(6)],
    [(x) => ag.convolve(x, x), r(4)],
  ]) {
    check(tf.grad(f), [x], SINGLE);
  }
});

test('gradients of gradients through doubles', () => {
  for (const [f, x] of [
    [(z) => ag.abs(ag.exp(ag.mul(z, z))), c(3)],
    [(x) => ag.abs2(ag.fft(ag.mul(ag.sin(x), 0.3))), r(5)],
    ...[1, 2, 3, 4].map((type) => [(x) => ag.square(ag.dct(x, { type })), r(5)]),
    [(x) => ag.square(ag.unwrap(ag.mul(x, 9))), r(5)],
    ...[[2], [2, 0.5]].map((a) => [
      (x) => ag.square(tf.concat(ag.lfilter([1, 0.3, 0.2], a, x, { state: tf.slice(x, 1, 2) }))),
      r(5),
    ]),
    [(x) => tf.max(ag.erf(ag.maximum(x, ag.sigmoid(x)))), r(4)],
    [(x) => ag.square(kernel('Elu', { x })), r(6)],
    [(x) => ag.square(kernel('Softmax', { logits: x }, { dim: 0 })), r(3)],
    [(x) => tf.batchNorm(x, tf.mean(x, 0, true), tf.mean(ag.square(x), 0, true), x, x), r(2, 2)],
    [(x) => ag.square(kernel('ResizeBilinear', { images: x }, { size: [3, 5] })), r(1, 2, 3, 1)],
    [
      (x) => ag.square(kernel('ResizeNearestNeighbor', { images: x }, { size: [3, 5] })),
      r(1, 2, 3, 1),
    ],
  ]) {
    check(tf.grad(f), [x]);
  }
});

test('gradients of the gradients of convolutions and poolings', () => {
  const corner = (x, shape) =>
    tf.reshape(tf.slice(tf.reshape(x, [-1]), 0, tf.util.sizeFromShape(shape)), shape);
  const pool = (name, attrs) => (x) =>
    kernel(name, { x }, { filterSize: 2, strides: 1, pad: 'same', ...attrs });
  for (const f of [
    (x) => tf.conv2d(x, corner(x, [2, 2, 2, 1]), 2, 'same'),
    (x) => tf.conv2d(x, corner(x, [2, 2, 2, 1]), 1, 'same', 'NHWC', 2),
    (x) => tf.depthwiseConv2d(x, corner(x, [2, 1, 3, 1]), 1, 'same', 'NCHW'),
    (x) =>
      tf.fused.conv2d({
        x,
        filter: corner(x, [2, 2, 2, 1]),
        bias: corner(x, [1]),
        strides: 1,
        pad: 'valid',
      }),
    (x) => tf.conv3d(tf.expandDims(x), corner(x, [1, 2, 2, 2, 1]), 1, 'same'),
    (x) => tf.avgPool3d(tf.expandDims(x), 2, 1, 'same'),
    pool('AvgPool'),
    pool('MaxPool'),
    pool('MaxPool', { dataFormat: 'NCHW' }),
  ]) {
    check(
      tf.grad((x) => tf.square(f(x))),
      [spacedOf(1, 3, 3, 2)],
      SINGLE,
    );
  }
});

test("second derivatives of the kernels whose output core's gradient reads", () => {
  for (const f of [
    tf.exp,
    tf.tanh,
    tf.sigmoid,
    tf.elu,
    tf.softmax,
    tf.logSoftmax,
    (x) => tf.pow(2, x),
  ]) {
    check(
      tf.grad((x) => tf.square(f(x))),
      [spacedOf(4)],
      SINGLE,
    );
  }
});
