import assert from 'node:assert/strict';
import { ag, tf } from '../support/backend.mjs';
import { assertClose, test } from '../support/check.mjs';
import {
  BOTH,
  complexOf as c,
  checkGradients as check,
  MIXED,
  realOf as r,
  SINGLE,
} from '../support/slopes.mjs';

test('Fourier transforms of every kind, norm and length', () => {
  for (const name of ['fft', 'ifft', 'rfft', 'irfft']) {
    for (const input of name === 'rfft' ? [r] : [r, c]) {
      for (const norm of [undefined, 'ortho', 'forward']) {
        for (const n of [undefined, 1, 3, 4, 11])
          check((x) => ag[name](x, { n, norm }), [input(2, 5)]);
      }
      const many = ag[`${name}n`];
      check(many, [input(2, 3, 4)]);
      check((x) => many(x, { axes: [0, -2] }), [input(4, 3)]);
      check((x) => many(x, { shape: [4, -1] }), [input(2, 3, 4)]);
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
