import assert from 'node:assert/strict';
import { convolved } from './cases/filters.mjs';
import { listOf, sizeOf, sumOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const PRECISIONS = [
  { real: 'float32', complex: 'complex64', tolerance: 3e-6 },
  { real: 'float64', complex: 'complex128', tolerance: 6e-15 },
];

/** Small, smooth, with a large prime factor, prime, and too long for the cache. */
const LENGTHS = [
  1,
  2,
  3,
  4,
  5,
  7,
  8,
  12,
  16,
  30,
  49,
  64,
  97,
  121,
  256,
  360,
  509,
  1024,
  2 * 1009,
  4096,
  10007,
  48000,
  2 ** 17,
];
const NORMS = ['backward', 'ortho', 'forward'];

function noise(random, shape, dtype) {
  const count = sizeOf(shape) * (dtype.startsWith('complex') ? 2 : 1);
  return ag.tensor(
    listOf(count, () => 2 * random.unit() - 1),
    shape,
    dtype,
  );
}

/** Summed in pairs, so that the sum's own rounding does not hide the transform's. */
function energyOf(values) {
  if (values.length <= 8) return sumOf(Array.from(values, (value) => value * value));
  const half = values.length >> 1;
  return energyOf(values.subarray(0, half)) + energyOf(values.subarray(half));
}

function pairsOf(x) {
  const [re, im] = [ag.real(x).dataSync(), ag.imag(x).dataSync()];
  return listOf(x.size, (i) => [re[i], im[i]]);
}

for (const { real, complex, tolerance } of PRECISIONS) {
  /** A property of each length, along a random axis of a random batch. */
  function property(name, seed, check) {
    test(`${name}, in ${real}`, () => {
      const random = seeded(seed);
      for (const n of LENGTHS) {
        const batch = n > 5000 ? [] : listOf(random.integer(0, 2), () => random.integer(1, 5));
        const axis = random.integer(0, batch.length);
        const draw = (dtype) => noise(random, batch.toSpliced(axis, 0, n), dtype);
        const assertSame = (actual, expected) => {
          assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
          assertClose(actual, expected, tolerance, `length ${n}`);
        };
        tf.tidy(() => check({ random, n, axis, draw, assertSame, norm: random.pick(NORMS) }));
      }
    });
  }

  property('the inverses undo fft and rfft', 1, ({ n, axis, norm, draw, assertSame }) => {
    const [z, x] = [draw(complex), draw(real)];
    assertSame(ag.ifft(ag.fft(z, { axis, norm }), { axis, norm }), z);
    assertSame(ag.irfft(ag.rfft(x, { axis, norm }), { n, axis, norm }), x);
  });

  property('the inverses undo fftn and rfftn', 2, ({ norm, draw, assertSame }) => {
    const [z, x] = [draw(complex), draw(real)];
    assertSame(ag.ifftn(ag.fftn(z, { norm }), { norm }), z);
    assertSame(ag.irfftn(ag.rfftn(x, { norm }), { shape: x.shape, norm }), x);
  });

  property("fft keeps energy, by Parseval's theorem", 3, ({ n, axis, norm, draw }) => {
    const z = draw(complex);
    const gain = { backward: n, ortho: 1, forward: 1 / n }[norm];
    const energy = energyOf(ag.fft(z, { axis, norm }).dataSync());
    assertClose([energy], [gain * energyOf(z.dataSync())], tolerance, `length ${n}`);
  });

  property('fft is linear', 4, ({ random, axis, draw, assertSame }) => {
    const [a, b] = listOf(2, () => ({ re: random.unit(), im: -random.unit() }));
    const mix = (z, w) => ag.add(ag.mul(a, z), ag.mul(b, w));
    const [z, w] = [draw(complex), draw(complex)];
    assertSame(ag.fft(mix(z, w), { axis }), mix(ag.fft(z, { axis }), ag.fft(w, { axis })));
  });

  property('a delay turns each bin', 5, ({ random, n, axis, draw, assertSame }) => {
    const z = draw(complex);
    const delay = random.integer(0, n - 1);
    const sources = tf.tensor(
      listOf(n, (i) => (i - delay + n) % n),
      [n],
      'int32',
    );
    const angles = listOf(n, (k) => (-2 * Math.PI * ((k * delay) % n)) / n);
    const turns = ag.tensor(
      angles.flatMap((angle) => [Math.cos(angle), Math.sin(angle)]),
      z.shape.map((_, i) => (i === axis ? n : 1)),
      complex,
    );
    assertSame(ag.fft(tf.gather(z, sources, axis), { axis }), ag.mul(ag.fft(z, { axis }), turns));
  });

  property('rfft is the first half of fft', 6, ({ n, axis, norm, draw, assertSame }) => {
    const x = draw(real);
    const half = tf.slice(
      ag.fft(x, { axis, norm }),
      x.shape.map(() => 0),
      x.shape.with(axis, (n >> 1) + 1),
    );
    assertSame(ag.rfft(x, { axis, norm }), half);
  });

  test(`istft undoes stft, in ${real}`, () => {
    const random = seeded(7);
    for (let round = 0; round < 60; round++) {
      const frameLength = random.pick([4, 9, 16, 25, 127, 256, 400]);
      const tensor = ag.add(noise(random, [frameLength], real), 2);
      const options = {
        frameLength,
        frameStep: random.integer(Math.ceil(frameLength / 8), Math.floor(frameLength / 3)),
        fftLength: random.pick([undefined, frameLength, frameLength + 3]),
        window: random.pick(['hann', 'hamming', tensor]),
        center: true,
      };
      const length = random.integer(frameLength, 12 * frameLength);
      const x = noise(random, [...listOf(round % 3, () => 2), length], real);
      const restored = ag.istft(ag.stft(x, options), { ...options, length });
      assertTensor(restored, real, x.shape, x, tolerance);
    }
  });

  // The direct sum is the cheaper way for a few taps, and the FFT for many hundreds.
  for (const [path, least, most] of [
    ['directly', 1, 6],
    ['by FFT', 500, 800],
  ]) {
    test(`convolve ${path} is the plain sum, in ${real}`, () => {
      const random = seeded(8);
      for (const mode of ['full', 'same', 'valid']) {
        for (const dtypes of [
          [real, real],
          [real, complex],
          [complex, real],
          [complex, complex],
        ]) {
          const x = noise(random, [random.integer(1500, 2500)], dtypes[0]);
          const kernel = noise(random, [random.integer(least, most)], dtypes[1]);
          const result = ag.convolve(x, kernel, { mode });
          const expected = convolved(pairsOf(x), pairsOf(kernel), mode);
          assert.equal(result.dtype, dtypes.includes(complex) ? complex : real);
          assertClose(pairsOf(result).flat(), expected.flat(), tolerance, `${mode} ${dtypes}`);
        }
      }
    });
  }
}

test('istft restores a signal from transforms that are shorter than their frames', () => {
  const x = tf.sin(tf.range(0, 64));
  const framing = { frameLength: 16, frameStep: 4, fftLength: 8, window: 'hamming' };
  // The last frame starts at sample 48, and its transform holds 8 samples.
  assertClose(tf.slice(ag.istft(ag.stft(x, framing), framing), 0, 56), tf.slice(x, 0, 56));
});
