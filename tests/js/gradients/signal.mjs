import assert from 'node:assert/strict';
import { ag, tf } from '../support/backend.mjs';
import { assertClose, test } from '../support/check.mjs';
import {
  BOTH,
  complexOf as c,
  checkGradients as check,
  kernel,
  MIXED,
  realOf as r,
} from '../support/slopes.mjs';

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
  for (const [first, second] of MIXED) {
    for (const mode of ['full', 'same', 'valid']) {
      for (const taps of [1, 3, 4, 6, 9]) {
        check((x, kernel) => ag.convolve(x, kernel, { mode }), [first(2, 6), second(taps)]);
      }
    }
  }
  check(ag.convolve, [r(1), r(1)]);
  for (const method of ['direct', 'fft']) {
    check((x, taps) => ag.convolve(x, taps, { mode: 'same', method }), [r(2, 2, 7), c(4)]);
  }
});

test("a NaN reaches only the parts of convolve's gradients that it touches", () => {
  const nansIn = (x) =>
    [...x.dataSync().entries()].filter(([, v]) => Number.isNaN(v)).map(([i]) => i);
  const dy = tf.tensor(Array.from({ length: 1199 }, (_, i) => (i === 2 ? Number.NaN : 1)));
  const gradients = tf.grads(ag.convolve)([tf.ones([1000]), tf.ones([200])], dy);
  for (const gradient of gradients) assert.deepEqual(nansIn(gradient), [0, 1, 2]);
});

test("the gradient of convolve's kernel sums a long signal without drift", () => {
  const x = tf.add(r(3, 400000), 2);
  const dy = tf.add(r(3, 400002), 2);
  const [samples, slopes] = [x.dataSync(), dy.dataSync()];
  const expected = [0, 1, 2].map((tap) =>
    samples.reduce(
      (sum, value, i) => sum + value * slopes[i + 2 * Math.floor(i / 400000) + tap],
      0,
    ),
  );
  assertClose(tf.grad((taps) => ag.convolve(x, taps))(r(3), dy), expected, 1e-6);
});

test('stft and istft of complex signals, with zero padding and centred windows', () => {
  for (const options of [
    {
      frameLength: 4,
      frameStep: 3,
      fftLength: 7,
      center: true,
      padMode: 'constant',
      windowAlign: 'center',
    },
    { frameLength: 5, frameStep: 2, center: true },
  ]) {
    const window = ag.add(r(options.frameLength), 2);
    for (const input of [r, c])
      check((x, window) => ag.stft(x, { ...options, window }), [input(2, 9), window]);
    const spectrum = c(...ag.stft(c(9), options).shape);
    check((z, window) => ag.istft(z, { ...options, window, onesided: false }), [spectrum, window]);
  }
});

test('frames, and their overlap-add', () => {
  for (const input of [r, c]) {
    for (const frameStep of [1, 3, 5]) {
      check((x) => ag.frame(x, { frameLength: 4, frameStep }), [input(2, 11)]);
      check((x) => kernel('OverlapAdd', { x }, { frameStep, length: 20 }), [input(2, 3, 4)]);
    }
  }
});

test('mel spectrograms and what is made of them', () => {
  const options = { sampleRate: 8000, frameLength: 12, frameStep: 5, bands: 3 };
  for (const power of [1, 2, 1.5])
    check((x, window) => ag.melSpectrogram(x, { ...options, power, window }), [r(2, 19), r(12)]);
  check((x) => ag.melSpectrogram(x, { ...options, fftLength: 16, padMode: 'reflect' }), [r(20)]);
  check((x) => ag.mfcc(x, { ...options, coefficients: 2 }), [r(19)]);
  check((x, ref) => ag.powerToDb(ag.exp(ag.mul(x, 5)), { ref, topDb: 20 }), [r(2, 3, 3), r()]);
});

test('cosine transforms, hilbert and welch', () => {
  for (const input of [r, c]) {
    for (const type of [1, 2, 3, 4]) {
      check((x) => ag.dct(x, { type, norm: 'ortho', axis: 0 }), [input(5, 2)]);
      check((x) => ag.idct(x, { type, n: 6 }), [input(4)]);
    }
    check((x) => ag.welch(x, { frameLength: 6 })[1], [input(2, 17)]);
  }
  for (const length of [5, 6]) check(ag.hilbert, [r(2, length)]);
});

test('convolve and correlate along several axes, with a batch of kernels', () => {
  for (const mode of ['full', 'same', 'valid']) {
    for (const f of [ag.convolve, ag.correlate]) {
      check((x, k) => f(x, k, { mode, axes: [2, 0] }), [c(3, 2, 4), c(2, 4)]);
      check((x, k) => f(x, k, { mode }), [r(2, 1, 4), c(3, 5)]);
    }
  }
});

test('upfirdn, to the second order', () => {
  for (const [first, second] of MIXED) {
    for (const [up, down] of [
      [1, 1],
      [3, 2],
      [2, 6],
    ]) {
      const filter = (taps, x) => ag.upfirdn(taps, x, { up, down });
      check(filter, [first(5), second(2, 7)]);
      const slopes = tf.grads((taps, x) => tf.sum(ag.abs2(filter(taps, x))));
      for (const k of [0, 1]) check((...args) => slopes(args)[k], [first(3), second(4)]);
    }
  }
});

/** For a linear `f`, each entry of the gradient is the loss of one unit vector. */
function checkAdjoint(f, single, tolerance) {
  const x = ag.cast(single, single.dtype === 'float32' ? 'float64' : 'complex128');
  const weights = c(...f(x).shape);
  const loss = (z) => tf.sum(ag.real(ag.mul(f(z), weights)));
  const zeros = x.dataSync().map(() => 0);
  const slopes = zeros.map((_, i) => ag.item(loss(ag.tensor(zeros.with(i, 1), x.shape, x.dtype))));
  assertClose(tf.grad(loss)(x), slopes, tolerance);
}

test('resample', () => {
  for (const [from, to] of [
    [1, 1],
    [2, 1],
    [2, 3],
    [44100, 16000],
    [100, 7],
  ])
    check((x) => ag.resample(x, { from, to }), [r(2, 23)]);
  check((x) => ag.resample(x, { from: 3, to: 2 }), [c(9)]);
  // Phases are interpolated for these rates, and not at the same places on the way back.
  checkAdjoint((x) => ag.resample(x, { from: 16001, to: 48000 }), r(2, 23), 1e-6);
});

test('recursive filters, and their state', () => {
  const sos = ag.butter(3, 0.3);
  const rotated = ag.mul(sos, ag.polar(1, ag.tensor([0, 0.4, 0.8, 0, 0.4, 0.8], [6], 'float64')));
  for (const input of [r, c]) {
    for (const sections of [sos, rotated]) {
      check((x) => ag.sosfilt(sections, x), [input(2, 9)]);
      for (const k of [0, 1])
        check((x, state) => ag.sosfilt(sections, x, { state })[k], [input(3, 5), input(2, 3, 2)]);
    }
    checkAdjoint((x) => ag.sosfiltfilt(sos, x), input(2, 15), 1e-13);
    for (const a of [[2], [2, 0.5], [2, 0.5, -0.3, 0.1]]) {
      check((x) => ag.lfilter([1, -0.9, 0.2], a, x), [input(2, 9)]);
      for (const b of [[1, -0.9], ag.polar(ag.tensor([1, -0.9, 0.2], [3], 'float64'), 0.4)]) {
        const order = Math.max(b.length ?? b.size, a.length) - 1;
        for (const k of [0, 1])
          check((x, state) => ag.lfilter(b, a, x, { state })[k], [input(2, 5), input(2, order)]);
      }
    }
  }
  assert.throws(() => tf.grad((sections) => ag.sosfilt(sections, r(9)))(sos), /sos/);
});
