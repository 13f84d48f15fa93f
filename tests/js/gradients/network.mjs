import { ag, tf } from '../support/backend.mjs';
import { test } from '../support/check.mjs';
import {
  BOTH,
  complexOf as c,
  checkGradients as check,
  kernel,
  MIXED,
  realOf as r,
  SINGLE,
  spacedOf,
} from '../support/slopes.mjs';

test('matrix products', () => {
  for (const [first, second] of MIXED) {
    for (const a of ['', 'transposeA', 'adjointA']) {
      for (const b of ['', 'transposeB', 'adjointB']) {
        const options = Object.fromEntries([a, b].filter(Boolean).map((name) => [name, true]));
        const operands = [
          a ? first(2, 1, 3, 2) : first(2, 1, 2, 3),
          b ? second(2, 1, 3) : second(2, 3, 1),
        ];
        check((x, y) => ag.matMul(x, y, options), operands);
      }
    }
  }
});

test('einsum', () => {
  const einsum = (equation, ...operands) => check((...xs) => tf.einsum(equation, ...xs), operands);
  einsum('ij,jk->ki', c(2, 3), c(3, 4));
  einsum('bij, bk -> ik', c(2, 2, 3), r(2, 2));
  einsum('ijk->j', c(2, 3, 2));
  einsum('i,j->', c(2), c(3));
  einsum('bt,tk->kb', r(2, 3), r(3, 4));
  einsum('ijk->ki', r(2, 3, 2));
});

test('fused products', () => {
  for (const input of [r, c]) {
    for (const transposeA of BOTH) {
      const product = (a, b, bias) => tf.fused.matMul({ a, b, bias, transposeA });
      check(product, [input(2, 3, 2, 2), input(2, 4), input(4)]);
      check(product, [input(2, 2), input(3, 2, 1)]);
      check(product, [input(2, 2), input(2, 3), input(2, 1)]);
    }
  }
  check((a, b) => tf.fused.matMul({ a, b, activation: 'elu' }), [r(2, 2, 3), r(3, 2)], SINGLE);
});

const PAIRS = [
  [0, 0],
  [1, 2],
  [0, 1],
  [0, 0],
];
const WINDOWS = [
  { strides: 1, pad: 'same' },
  { strides: [2, 1], pad: 'valid' },
  { strides: 1, pad: 'same', dilations: 2 },
  { strides: 1, pad: 'valid', dilations: [1, 3] },
  { strides: 2, pad: 1, dimRoundingMode: 'ceil' },
  { strides: 3, pad: 0, dimRoundingMode: 'round' },
];
const LAYOUTS = { NHWC: [1, 5, 4, 2], NCHW: [1, 2, 5, 4] };

test('convolutions, in both layouts', () => {
  for (const [dataFormat, shape] of Object.entries(LAYOUTS)) {
    for (const window of WINDOWS) {
      const { strides, pad, dilations, dimRoundingMode } = window;
      for (const f of [tf.conv2d, tf.depthwiseConv2d]) {
        const convolve = (x, filter) =>
          f(x, filter, strides, pad, dataFormat, dilations, dimRoundingMode);
        check(convolve, [r(...shape), r(2, 2, 2, 3)], SINGLE);
      }
      const fused = (x, filter, bias) =>
        tf.fused.conv2d({ x, filter, bias, dataFormat, ...window });
      check(fused, [r(...shape), r(2, 2, 2, 4), r(4)], SINGLE);
      check(fused, [r(...shape.slice(1)), r(2, 2, 2, 3)], SINGLE);
    }
  }
  for (const window of WINDOWS) {
    const fused = (x, filter, bias) => tf.fused.depthwiseConv2d({ x, filter, bias, ...window });
    check(fused, [r(5, 4, 2), r(2, 2, 2, 2), r(4)], SINGLE);
  }
  check((x, filter) => tf.conv2d(x, filter, 2, PAIRS), [r(1, 4, 4, 1), r(3, 2, 1, 2)], SINGLE);
  check((x, filter) => tf.conv1d(x, filter, 1, 'same', 'NWC', 3), [r(2, 8, 2), r(3, 2, 2)], SINGLE);
  const separable = (x, depth, point) => tf.separableConv2d(x, depth, point, 1, 'same', 2);
  check(separable, [r(1, 4, 4, 2), r(2, 2, 2, 1), r(1, 1, 2, 3)], SINGLE);
  for (const [strides, dilations] of [
    [2, 1],
    [1, [2, 1, 2]],
  ]) {
    const convolve = (x, filter) => tf.conv3d(x, filter, strides, 'same', 'NDHWC', dilations);
    check(convolve, [r(1, 3, 3, 4, 2), r(2, 2, 2, 2, 2)], SINGLE);
  }
});

test('transposed convolutions', () => {
  const transposed = (x, filter) => tf.conv2dTranspose(x, filter, [1, 5, 4, 2], 2, 'same');
  check(transposed, [r(1, 3, 2, 3), r(3, 2, 2, 3)], SINGLE);
  const attrs = {
    inputShape: LAYOUTS.NCHW,
    strides: 1,
    pad: 'valid',
    dilations: 2,
    dataFormat: 'NCHW',
  };
  const dilated = (dy, filter) => kernel('Conv2DBackpropInput', { dy, filter }, attrs);
  check(dilated, [r(1, 3, 3, 2), r(2, 2, 2, 3)], SINGLE);
  const volume = (x, filter) => tf.conv3dTranspose(x, filter, [1, 3, 4, 3, 2], 2, 'same');
  check(volume, [r(1, 2, 2, 2, 1), r(2, 2, 2, 2, 1)], SINGLE);
});

test('a dilated depthwise filter that is larger than its image', () => {
  const [x, filter] = [r(1, 2, 2, 1), r(2, 2, 1, 1)];
  check((x, filter) => tf.depthwiseConv2d(x, filter, 1, 'same', 'NHWC', 2), [x, filter], SINGLE);
  check(
    (x) => tf.fused.depthwiseConv2d({ x, filter, strides: 1, pad: 'same', dilations: 2 }),
    [x],
    SINGLE,
  );
});

test('pooling and morphological dilation', () => {
  for (const [dataFormat, shape] of Object.entries(LAYOUTS)) {
    for (const window of WINDOWS) {
      for (const name of ['MaxPool', 'AvgPool']) {
        const pool = (x) =>
          kernel(name, { x }, { filterSize: window.dilations ? 2 : 3, dataFormat, ...window });
        check(pool, [spacedOf(...shape)], SINGLE);
      }
    }
  }
  for (const f of [tf.maxPool3d, tf.avgPool3d]) {
    check((x) => f(x, 2, 1, 'same'), [spacedOf(1, 3, 2, 3, 2)], SINGLE);
    check((x) => f(x, 2, 2, 0, 'ceil'), [spacedOf(1, 3, 2, 3, 2)], SINGLE);
  }
  for (const type of ['max', 'avg']) {
    check((x) => tf.pool(x, 2, type, 'same', 2), [spacedOf(1, 4, 5, 1)], SINGLE);
  }
  for (const withBatch of BOTH) {
    const pool = (x) => tf.maxPoolWithArgmax(x, 2, 1, 'same', withBatch).result;
    check(pool, [spacedOf(2, 3, 3, 2)], SINGLE);
  }
  const filter = tf.tensor(
    [0, 1, 2, 3].map((i) => i / 64),
    [2, 2, 1],
  );
  const dilate = (x, filter) => tf.dilation2d(x, filter, 1, 'same', 2);
  check(dilate, [tf.mul(spacedOf(1, 4, 4, 1), 2), filter], SINGLE);
});

test('normalisation', () => {
  const positive = (...shape) => tf.add(r(...shape), 2);
  for (const [shape, statistics] of [
    [[4, 3], [3]],
    [
      [2, 2, 3],
      [1, 1, 3],
    ],
    [
      [2, 3, 2, 2],
      [1, 3, 1, 1],
    ],
    [[2, 1, 2, 2, 3], [3]],
    [
      [2, 3],
      [2, 3],
    ],
    [[3], []],
  ]) {
    const args = [
      r(...shape),
      r(...statistics),
      positive(...statistics),
      r(...statistics),
      r(...statistics),
    ];
    for (const count of [3, 4, 5]) check(tf.batchNorm, args.slice(0, count));
  }
  check(tf.batchNorm, [r(2, 3), r(1, 3), positive(2, 1), r(1, 1), r(2, 3)]);
  check((logits) => kernel('Softmax', { logits }, { dim: 0 }), [r(3, 2)]);
  check((logits) => kernel('Softmax', { logits }, { dim: -1 }), [r(3, 2)]);
  check((x) => tf.localResponseNormalization(x, 1, 2, 0.7, 0.6), [r(1, 2, 1, 5)]);
});
