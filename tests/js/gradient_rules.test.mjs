import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';
import { complexOf as c, checkGradients as check, realOf as r } from './support/slopes.mjs';

const SINGLE = { single: true };
const ints = (values) => tf.tensor(values, undefined, 'int32');
const BOTH = [false, true];
const MIXED = [
  [c, c],
  [c, r],
  [r, c],
];

test('functions of one complex tensor', () => {
  const ours = 'neg conj real imag abs angle exp log sqrt sin cos tan sinh cosh tanh'.split(' ');
  for (const name of ours) check(ag[name], [c(2, 3)]);
  for (const name of ['square', 'reciprocal', 'clone', 'zerosLike', 'onesLike']) {
    check(tf[name], [c(2, 3)]);
  }
  check(tf.abs, [ag.add(c(4), 2)], SINGLE);
});

test("the package's own functions of real tensors", () => {
  for (const name of ['conj', 'real', 'imag', 'angle']) check(ag[name], [r(5)]);
  check(ag.polar, [r(2, 1), r(3)]);
  check(ag.complex, [r(3), r(2, 1)]);
});

test('casts to and from complex', () => {
  check((x) => tf.cast(x, 'complex64'), [r(4)], SINGLE);
  check((z) => tf.cast(z, 'float32'), [c(4)], SINGLE);
});

test('abs and angle have gradient 0 at 0', () => {
  for (const f of [tf.abs, ag.abs, ag.angle]) {
    assertTensor(tf.grad(f)(ag.zeros([1], 'complex64')), 'complex64', [1], [0, 0]);
  }
});

test('arithmetic broadcasts and mixes real with complex', () => {
  for (const [first, second] of MIXED) {
    for (const f of [ag.add, ag.sub, ag.mul, ag.div, ag.pow]) {
      check(f, [ag.add(first(2, 1, 3), 1.5), ag.add(second(2, 1), 1.5)]);
    }
    const where = (a, b) => tf.where(tf.tensor([true, false, true]), a, b);
    check(where, [first(2, 3), second(1)], SINGLE);
  }
  check((b) => ag.pow(-2, b), [c(3)]);
  check((a) => ag.pow(a, 3), [tf.complex([0, 1], [0, -2])]);
  check(tf.squaredDifference, [c(2, 3), c(3)]);
  check((a, b) => tf.addN([a, b, a]), [c(3), c(3)]);
  check((z) => ag.mul(ag.add(z, z), ag.mul(z, z)), [c(3)]);
});

test('reductions and scans, with zeros among the factors', () => {
  const withZeros = () => ag.mul(c(2, 5, 2), tf.tensor([1, 1, 0, 1, 1], [5, 1]));
  for (const f of [tf.sum, tf.mean, tf.prod]) {
    for (const axis of [null, 1, -1, [0, 2]]) {
      check((z) => f(z, axis), [c(2, 3, 2)]);
      check((z) => f(z, axis, true), [withZeros()]);
    }
  }
  for (const f of [tf.cumsum, tf.cumprod]) {
    for (const exclusive of BOTH) {
      for (const reverse of BOTH) {
        check((z) => f(z, 1, exclusive, reverse), [withZeros()]);
        check((z) => f(z, -1, exclusive, reverse), [c(2, 6)]);
      }
    }
  }
});

test('reshaping, slicing, padding and joining', () => {
  const margins = [
    [1, 0],
    [2, 1],
    [0, 2],
  ];
  for (const f of [
    (z) => tf.reshape(z, [4, -1]),
    (z) => tf.expandDims(z, 1),
    (z) => tf.transpose(z, [1, 2, 0]),
    (z) => tf.engine().runKernel('Transpose', { x: z }, { perm: [1, 2, 0] }),
    (z) => tf.reverse(z, [0, -1]),
    (z) => tf.tile(z, [2, 1, 3]),
    (z) => tf.slice(z, [1, 1], [1, -1]),
    (z) => tf.stridedSlice(z, [1, 2, 0], [2, 0, 4], [1, -1, 2], 0, 2, 0, 0, 1),
    (z) => tf.pad(z, margins, 3),
    (z) => tf.mirrorPad(z, margins, 'reflect'),
    (z) => tf.mirrorPad(z, margins, 'symmetric'),
    (z) => tf.spaceToBatchND(z, [2], [[1, 0]]),
    (z) => tf.batchToSpaceND(z, [2], [[1, 0]]),
    (z) =>
      tf
        .engine()
        .runKernel('DepthToSpace', { x: tf.expandDims(z) }, { blockSize: 2, dataFormat: 'NHWC' }),
    (z) => tf.split(z, [1, 3], -1)[1],
    (z) => tf.unstack(z, 1)[2],
    (z) => tf.concat([z, tf.slice(z, 0, [2, 1, 4]), z], -2),
    (z) => tf.stack([z, ag.conj(z)], 2),
  ]) {
    check(f, [c(2, 3, 4)]);
  }
  check(tf.diag, [c(3)]);
});

test('gathers and scatters, with repeated indices', () => {
  const pairs = ints([
    [1, 2],
    [0, 0],
    [1, 2],
  ]);
  check((z) => tf.gather(z, pairs, -1), [c(2, 3)]);
  check((z) => tf.gather(z, pairs, 1, 1), [c(3, 3, 2)]);
  check((z) => tf.gatherND(z, pairs), [c(2, 3, 2)]);
  check((z) => tf.scatterND(pairs, z, [2, 3, 2]), [c(3, 2)]);
  check((z) => tf.scatterND(ints([3, 1, 3]), z, [4]), [c(3)]);
  check((z, updates) => tf.tensorScatterUpdate(z, pairs, updates), [c(2, 3), c(3)]);
  check((values, rest) => tf.sparseToDense(pairs, values, [2, 3], rest), [c(3), c()]);
  check((z) => tf.unsortedSegmentSum(z, ints([2, -1, 0, 2]), 3), [c(4, 2)]);
});

test('empty tensors have empty gradients', () => {
  for (const f of [tf.sum, tf.mean, tf.prod, tf.reverse, (z) => tf.tile(z, [2, 2])]) {
    assertTensor(tf.grad((z) => ag.real(f(z)))(c(0, 2)), 'complex64', [0, 2], []);
  }
});

test('matrix products', () => {
  for (const [first, second] of MIXED) {
    for (const a of ['', 'transposeA', 'adjointA']) {
      for (const b of ['', 'transposeB', 'adjointB']) {
        const operands = [
          a ? first(2, 1, 3, 2) : first(2, 1, 2, 3),
          b ? second(2, 1, 3) : second(2, 3, 1),
        ];
        check((x, y) => ag.matMul(x, y, { [a]: true, [b]: true }), operands);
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
});

test('Fourier transforms of every kind, norm and length', () => {
  for (const name of ['fft', 'ifft', 'rfft', 'irfft']) {
    for (const input of name === 'rfft' ? [r] : [r, c]) {
      for (const norm of [undefined, 'ortho', 'forward']) {
        for (const n of [undefined, 1, 3, 4, 11])
          check((x) => ag[name](x, { n, norm }), [input(2, 5)]);
      }
      const many = ag[`${name}n`];
      check(many, [input(2, 3, 4)]);
      check((x) => many(x, { shape: [4, 3] }), [input(2, 3, 4)]);
      check((x) => many(x, { shape: [3, 6], axes: [2, 0], norm: 'ortho' }), [input(3, 2, 4)]);
    }
  }
  for (const input of [r, c]) {
    check(ag.fftshift, [input(3, 4)]);
    check((x) => ag.ifftshift(x, 0), [input(5, 2)]);
  }
});

test("core's transforms", () => {
  check(tf.spectral.fft, [c(2, 5)], SINGLE);
  check(tf.spectral.ifft, [c(2, 6)], SINGLE);
  check((x) => tf.spectral.rfft(x, 8), [r(2, 6)], SINGLE);
  check(tf.spectral.irfft, [c(2, 4)], SINGLE);
  check((x) => tf.signal.stft(x, 4, 3), [r(11)], SINGLE);
});

test('stft and istft, and their windows', () => {
  for (const framing of [
    { frameLength: 4, frameStep: 2 },
    { frameLength: 5, frameStep: 2, center: true },
    { frameLength: 6, frameStep: 3, fftLength: 7, center: true, window: 'hamming' },
    { frameLength: 3, frameStep: 4, fftLength: 6 },
    { frameLength: 6, frameStep: 2, fftLength: 4 },
  ]) {
    const signal = r(2, 13);
    const window = ag.add(r(framing.frameLength), 2);
    check((x) => ag.stft(x, framing), [signal]);
    check((x, window) => ag.stft(x, { ...framing, window }), [signal, window]);
    const spectrum = c(...ag.stft(signal, framing).shape);
    for (const length of [undefined, 7, 20]) {
      check((z) => ag.istft(z, { ...framing, length }), [spectrum]);
      check((z, window) => ag.istft(z, { ...framing, length, window }), [spectrum, window]);
    }
  }
});

test('stft of signals shorter than a frame', () => {
  for (const center of BOTH) {
    for (const length of [1, 2, 3]) {
      check((x) => ag.stft(x, { frameLength: 12, frameStep: 1, center }), [r(length)]);
    }
  }
  check((z) => ag.istft(z, { frameLength: 4, frameStep: 2, length: 3 }), [c(0, 3)]);
});

test('convolve, with kernels shorter and longer than the signal', () => {
  for (const [first, second] of [...MIXED, [r, r]]) {
    for (const mode of ['full', 'same', 'valid']) {
      for (const taps of [1, 3, 4, 6, 9]) {
        check((x, kernel) => ag.convolve(x, kernel, { mode }), [first(2, 6), second(taps)]);
      }
    }
  }
  check(ag.convolve, [r(1), r(1)]);
});

test('channels-first depthwise convolution', () => {
  for (const [strides, pad, dilations] of [
    [1, 'same', 1],
    [[2, 1], 'valid', 1],
    [1, 'same', 2],
  ]) {
    const convolve = (x, filter) => tf.depthwiseConv2d(x, filter, strides, pad, 'NCHW', dilations);
    check(convolve, [r(2, 3, 4, 3), r(2, 2, 3, 2)], SINGLE);
  }
});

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
