// Each output of convolve against a plain loop, and beside that output's own terms.
import assert from 'node:assert/strict';
import { listOf, sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const isDouble = (dtype) => dtype === 'float64' || dtype === 'complex128';
const isComplex = (dtype) => dtype.startsWith('complex');

/** The bounds in docs/signals.md. */
const boundOf = (dtype) => (isDouble(dtype) ? 2e-11 : 4e-5);

/** The size of value `i` of `n`, over a range of `decades`. */
const ENVELOPES = {
  steady: () => () => 1,
  step: (random, decades) => {
    const [at, quiet] = [random.unit(), random.pick([0, 10 ** -decades])];
    return (i, n) => (i < at * n ? 1 : quiet);
  },
  decay: (_, decades) => (i, n) => 10 ** ((-decades * i) / n),
  bell: (_, decades) => (i, n) => 10 ** (-decades * ((2 * i) / n - 1) ** 2),
  bursts: (random, decades) => {
    const levels = listOf(9, () => random.pick([0, 1, 10 ** (-decades * random.unit())]));
    return (i, n) => levels[Math.floor((9 * i) / n)];
  },
  spikes: (random, decades) => {
    const floor = random.pick([0, 10 ** -decades]);
    return (_, n) => (random.unit() * n < 3 ? 1 : floor);
  },
  comb: () => (i) => (i + 1) % 2,
  scattered: (random, decades) => () => 10 ** (-decades * random.unit()),
};

/** Rows of images, whose sizes vary wildly. Some are not negative, and some are tones. */
function wild(random, shape, dtype) {
  const [rows, height, width] = shape;
  const decades = random.pick([3, 8, isDouble(dtype) ? 100 : 15]);
  const envelope = () => random.pick(Object.values(ENVELOPES))(random, decades);
  const carrier = random.pick([
    () => 2 * random.unit() - 1,
    () => random.unit(),
    () => 0.7,
    (i) => Math.cos((i * Math.PI) / 8),
  ]);
  const values = listOf(rows, () => {
    const [down, across] = [height > 1 ? envelope() : () => 1, envelope()];
    return listOf(height * width, (i) => {
      const size = Math.min(down(Math.floor(i / width), height), across(i % width, width));
      return listOf(isComplex(dtype) ? 2 : 1, () => size * carrier(i));
    });
  });
  return ag.tensor(values.flat(2), shape, dtype);
}

const planesOf = (x) => [ag.real(x), ag.imag(x)].map((part) => Float64Array.from(part.dataSync()));

/** The full convolution over the last two of three axes, and each output's sum of |x| |k|. */
function plainly(x, kernel) {
  const [[xRe, xIm], [kRe, kIm]] = [x, kernel].map(planesOf);
  const [[rows, height, width], [kernels, down, across]] = [x.shape, kernel.shape];
  const shape = [rows, height + down - 1, width + across - 1];
  const [re, im, size] = listOf(3, () => new Float64Array(sizeOf(shape)));
  const kSize = kRe.map((value, i) => Math.hypot(value, kIm[i]));
  for (let i = 0; i < x.size; i++) {
    const [row, y] = [Math.floor(i / width / height), Math.floor(i / width) % height];
    const xSize = Math.hypot(xRe[i], xIm[i]);
    for (let dy = 0; dy < down; dy++) {
      let at = (row * shape[1] + y + dy) * shape[2] + (i % width);
      const first = ((row % kernels) * down + dy) * across;
      for (let k = first; k < first + across; k++, at++) {
        re[at] += xRe[i] * kRe[k] - xIm[i] * kIm[k];
        im[at] += xRe[i] * kIm[k] + xIm[i] * kRe[k];
        size[at] += xSize * kSize[k];
      }
    }
  }
  return { shape, re, im, size };
}

/** `y` is the middle of the full convolution. */
function assertAccurate(y, x, kernel, label) {
  const { shape, re, im, size } = plainly(x, kernel);
  const [gotRe, gotIm] = planesOf(y);
  const [, height, width] = y.shape;
  const [top, left] = [(shape[1] - height) >> 1, (shape[2] - width) >> 1];
  for (let i = 0; i < y.size; i++) {
    const [row, down] = [Math.floor(i / width / height), Math.floor(i / width) % height];
    const at = (row * shape[1] + top + down) * shape[2] + left + (i % width);
    if (!Number.isFinite(re[at])) {
      assert.equal(gotRe[i], re[at], `${label}: output ${i}`);
      continue;
    }
    const error = Math.hypot(gotRe[i] - re[at], gotIm[i] - im[at]);
    // Terms that underflow in float32 are rounded to its subnormal numbers.
    const underflow = isDouble(y.dtype) || size[at] === 0 ? 0 : 1e-41;
    if (!(error <= boundOf(y.dtype) * size[at] + underflow))
      assert.fail(`${label}: output ${i} errs by ${error}, beside terms of ${size[at]}`);
  }
}

const SEEDS = Number(process.env.ARGAND_FUZZ_SIGNALS ?? 10);
const BOTH_AXES = { axes: [1, 2] };

/** Shapes of a signal and a kernel, for which the FFT is the faster. */
const SIZES = {
  rows: (random) => [
    [2, 1, random.integer(3000, 6000)],
    [random.pick([1, 2]), 1, random.integer(400, 2900)],
  ],
  images: (random) => [
    [random.pick([1, 2]), random.integer(50, 80), random.integer(50, 80)],
    [1, random.integer(25, 45), random.integer(25, 45)],
  ],
};

for (const dtype of ['float32', 'float64', 'complex64', 'complex128']) {
  for (const [name, sizesOf] of Object.entries(SIZES)) {
    test(`convolve of wild ${dtype} ${name} errs little beside each output's terms`, () => {
      for (let seed = 0; seed < SEEDS; seed++) {
        const random = seeded(1000 * seed + dtype.length);
        const real = isDouble(dtype) ? 'float64' : 'float32';
        const dtypes = random.pick([
          [dtype, dtype],
          [dtype, real],
          [real, dtype],
        ]);
        tf.tidy(() => {
          const [x, kernel] = sizesOf(random).map((shape, i) => wild(random, shape, dtypes[i]));
          const mode = random.pick(['full', 'full', 'same', 'valid']);
          assertAccurate(ag.convolve(x, kernel, { ...BOTH_AXES, mode }), x, kernel, `seed ${seed}`);
        });
      }
    });
  }
}

test('a compiled convolve has the bits of an uncompiled one, whatever the values come to be', () => {
  const wholeNumbers = (bits) => (random, shape, dtype) =>
    ag.cast(tf.round(tf.mul(tf.tensor(random.values(sizeOf(shape)), shape), 2 ** bits)), dtype);
  const kinds = [wild, wholeNumbers(3), wild, wholeNumbers(12), wholeNumbers(30), wild, wild];
  const random = seeded(4);
  for (const dtype of ['float32', 'complex128']) {
    for (const shapes of Object.values(SIZES).map((sizesOf) => sizesOf(random))) {
      const f = (x, kernel) => ag.convolve(x, kernel, BOTH_AXES);
      const compiled = ag.compile(f, { strict: true });
      for (const make of kinds) {
        tf.tidy(() => {
          const operands = shapes.map((shape) => make(random, shape, dtype));
          assert.deepEqual(compiled(...operands).dataSync(), f(...operands).dataSync());
        });
      }
      assert.doesNotMatch(compiled.explain(), /opaque/);
      compiled.dispose();
    }
  }
});

test('compiled filters of int32 choose their precision at each call', () => {
  const random = seeded(5);
  const taps = tf.tensor(random.values(300));
  const f = (x) => [ag.convolve(x, taps), ag.upfirdn(taps, x, { up: 2 }), ag.dct(x)];
  const [compiled, squared] = [f, (x) => ag.convolve(x, x)].map((fn) => ag.compile(fn));
  const integers = (most) => Int32Array.from(listOf(900, () => random.integer(-most, most)));
  for (const most of [100, 2 ** 30, 100, 2 ** 30]) {
    tf.tidy(() => {
      const x = tf.tensor(integers(most));
      const valuesOf = (results) => results.map((y) => y.dataSync());
      assert.deepEqual(valuesOf(compiled(x)), valuesOf(f(x)));
      if (most > 100) assert.throws(() => squared(x), /Convolve: .*cast an operand to float64/);
      else assert.deepEqual(squared(x).dataSync(), ag.convolve(x, x).dataSync());
    });
  }
  for (const each of [compiled, squared]) {
    assert.doesNotMatch(each.explain(), /opaque/);
    each.dispose();
  }
  taps.dispose();
});

test('convolve errs as little where a dip is near the deepest that float32 can transform', () => {
  for (let seed = 0; seed < 6 * SEEDS; seed++) {
    const random = seeded(seed);
    const [length, taps] = [random.integer(4000, 7000), random.pick([70, 150, 400, 900])];
    const carrier = () =>
      random.pick([() => 2 * random.unit() - 1, () => 0.7, (i) => Math.cos((i * Math.PI) / 8)]);
    const [wave, ripple] = [carrier(), carrier()];
    const [at, width] = [random.integer(0, length), taps * 3 * random.unit()];
    const depth = 10 ** (-4 * random.unit());
    const taper = random.pick([() => 1, (i) => 0.98 ** i, (i) => 1 / (i - taps / 2 + 0.3)]);
    const sample = (i) => wave(i) * (i >= at && i < at + width ? depth : 1);
    tf.tidy(() => {
      const real = tf.tensor(listOf(length, sample), [1, 1, length]);
      const x = seed % 3 ? real : tf.complex(real, tf.tensor(listOf(length, sample), real.shape));
      const kernel = tf.tensor([[listOf(taps, (i) => ripple(i) * taper(i))]]);
      const mode = random.pick(['full', 'same', 'valid']);
      assertAccurate(ag.convolve(x, kernel, { mode }), x, kernel, `seed ${seed}`);
    });
  }
});

test("convolve's gradients err as little", () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = seeded(seed);
    const dtype = random.pick(['float32', 'float64', 'complex64']);
    const [x, kernel, dy] = [4000, 1500, 5499].map((n) => wild(random, [1, 1, n], dtype));
    const loss = (a, b) => ag.cast(tf.sum(ag.mul(ag.convolve(a, b), ag.conj(dy))), 'float32');
    const [dx, dKernel] = tf.grads(loss)([x, kernel]);
    const adjoint = (z) => tf.reverse(ag.conj(z), -1);
    assertAccurate(dx, dy, adjoint(kernel), `x, seed ${seed}`);
    assertAccurate(dKernel, dy, adjoint(x), `kernel, seed ${seed}`);
  }
});

test('a direct sum over many rows does not drift', () => {
  for (const shape of [
    [20000, 30],
    [150, 150, 30],
  ]) {
    const options = { mode: 'valid', method: 'direct', axes: [...shape.keys()] };
    const sum = ag.item(ag.convolve(tf.fill(shape, 0.1), tf.ones(shape), options));
    assert(Math.abs(sum / (0.1 * sizeOf(shape)) - 1) < boundOf('float32'), `${sum}`);
  }
});

test('an envelope stays positive, and is 0 in silence', () => {
  const squares = listOf(90000, (i) => (i < 9000 ? Math.sin(i) ** 2 : i < 70000 ? 0 : 1e-20));
  const power = ag.convolve(squares, tf.fill([4000], 1 / 4000)).dataSync();
  assert(power.every((value) => value >= 0));
  assert(power.subarray(12999, 70000).every((value) => Object.is(value, 0)));
  assert(power.subarray(74000, 90000).every((value) => Math.abs(value / 1e-20 - 1) < 1e-6));
});

test('convolve is accurate near both ends of the range, and beside NaN and infinity', () => {
  const random = seeded(1);
  const noise = (shape, scale) =>
    ag.tensor(
      random.values(sizeOf(shape)).map((value, i) => (i < 1500 ? value * scale : 0)),
      shape,
      'float64',
    );
  for (const [a, b] of [
    [1e306, 1e-300],
    [1e-200, 1e200],
    [1e-315, 1e300],
    [1e152, 1e152],
  ]) {
    const [x, kernel] = [noise([1, 1, 4000], a), noise([1, 1, 900], b)];
    assertAccurate(ag.convolve(x, kernel), x, kernel, `${a} by ${b}`);
  }
  for (const shapes of Object.values(SIZES).map((sizesOf) => sizesOf(random))) {
    const values = random
      .values(sizeOf(shapes[0]))
      .with(77, Number.NaN)
      .with(2400, 1 / 0);
    const [x, kernel] = [tf.tensor(values, shapes[0]), wild(random, shapes[1], 'float32')];
    assertAccurate(ag.convolve(x, kernel, BOTH_AXES), x, kernel, `[${x.shape}]`);
  }
});

function inBigInts(signal, kernel) {
  const sums = new Array(signal.length + kernel.length - 1).fill(0n);
  const taps = kernel.map(BigInt);
  for (const [i, sample] of signal.map(BigInt).entries())
    for (let k = 0; k < taps.length; k++) sums[i + k] += sample * taps[k];
  return sums;
}

test('whole numbers give exact sums wherever the dtype holds them, however large the terms', () => {
  const random = seeded(2);
  for (const [dtype, signalBits, kernelBits] of [
    ['float32', 6, 6],
    ['float32', 15, 15],
    ['float32', 23, 23],
    ['float64', 15, 15],
    ['float64', 23, 23],
    ['float64', 45, 3],
    ['float64', 40, 40],
  ]) {
    for (const taps of [2, 30, 500]) {
      // Offsets that cancel, so that the terms are far larger than most of the sums.
      const signal = listOf(1200, () => 2 ** signalBits - random.integer(0, 3));
      const level = 2 ** kernelBits - 1;
      const kernel = listOf(taps, (i) => (i % 2 ? level : -level));
      const expected = inBigInts(signal, kernel);
      const limit = dtype === 'float32' ? 2n ** 24n : 2n ** 53n;
      for (const method of ['auto', 'direct', 'fft']) {
        const operands = [signal, kernel].map((list) => ag.tensor(list, [list.length], dtype));
        const y = ag.convolve(...operands, { method }).dataSync();
        const held = [...expected.keys()].filter((i) => expected[i] ** 2n <= limit ** 2n);
        assert(held.length > 0);
        assert.deepEqual(
          held.map((i) => y[i]),
          held.map((i) => Number(expected[i])),
          `${method}, ${taps} taps, ${signalBits} and ${kernelBits} bits of ${dtype}`,
        );
      }
    }
  }
});

test('correlate of complex whole numbers is exact', () => {
  const random = seeded(3);
  const [a, b, c, d] = listOf(4, () => listOf(700, () => random.integer(-(2 ** 21), 2 ** 21)));
  const joined = (re, im) => ag.complex(Float64Array.from(re), Float64Array.from(im));
  const [re, im] = planesOf(ag.correlate(joined(a, b), joined(c, d)));
  const sums = (p, q) => inBigInts(p, q.toReversed());
  const [ac, bd, bc, ad] = [sums(a, c), sums(b, d), sums(b, c), sums(a, d)];
  assert.deepEqual(re, Float64Array.from(ac.map((sum, i) => Number(sum + bd[i]))));
  assert.deepEqual(im, Float64Array.from(bc.map((sum, i) => Number(sum - ad[i]))));
});

test('sums of integers are exact, or refused with the advice to cast', () => {
  const sample = Int16Array.of(30001);
  for (const f of [ag.convolve, ag.correlate]) {
    assert.throws(() => f(sample, sample), /Convolve: .*float32.*cast an operand to float64/);
    assert.equal(ag.item(f(ag.cast(sample, 'float64'), sample)), 900060001);
  }
  const large = Int32Array.of(2 ** 31 - 1, 2 ** 31 - 2);
  const y = ag.convolve(large, Int32Array.of(2 ** 20, -(2 ** 20)), { mode: 'valid' });
  assert.deepEqual(y.dataSync(), Float32Array.of(-(2 ** 20)));
  assert.throws(() => ag.convolve(Int32Array.of(2 ** 30, 1), Int32Array.of(1, 2 ** 30)), /float64/);
});
