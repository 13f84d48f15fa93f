import { ag, tf } from '../support/backend.mjs';
import { test } from '../support/check.mjs';
import {
  complexOf as c,
  checkGradients as check,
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
