// The ops that index, search, resize and filter are prepared steps of a program. A replay has the bits
// of the eager call, and makes the checks and choices that depend on values.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { dtypesOf, resultsOf, withCase } from './support/trial.mjs';

const PREPARED =
  `GatherV2 GatherNd ScatterNd SparseToDense UnsortedSegmentSum OneHot Diag Softmax ArgMax
  ArgMin Cumsum Cumprod Prod Pow ResizeBilinear ResizeBilinearGrad ResizeNearestNeighbor
  ResizeNearestNeighborGrad CropAndResize Transform RotateWithOffset FlipLeftRight TopK SearchSorted
  Bincount DenseBincount Multinomial FFT IFFT STFT ISTFT OverlapAdd MelSpectrogram Resample Sosfilt
  Sort Argsort Quantile MedianFilter MedianFilterPositions
  ResamplePiece Unwrap WeightedGather TensorScatterUpdate TensorScatterReduce`.split(/\s+/);

// For int32 signals, these choose their precision from the values.
const PREPARED_FOR_FLOATS = ['Upfirdn', 'UpfirdnBackpropTaps', 'DCT'];

/** Records `fn` on `args`, and gives the compiled function to `use`. */
function withProgram(fn, args, use) {
  const f = ag.compile(fn, { strict: true });
  try {
    for (let call = 0; call < 2; call++) tf.dispose(f(...args));
    return use(f);
  } finally {
    f.dispose();
  }
}

/** Checks that `fn` has no opaque step, and that it replays each list of arguments to the bit. */
function assertPrepared(fn, ...calls) {
  withProgram(fn, calls[0], (f) => {
    assert.doesNotMatch(f.explain(), /opaque/);
    for (const args of calls) assert.deepEqual(f(...args).dataSync(), fn(...args).dataSync());
  });
}

const tidyTest = (name, body) => test(name, () => tf.tidy(body));
const ints = (values, shape) => tf.tensor(values, shape, 'int32');
const wave = (count, size = 1) => listOf(count, (i) => size * Math.sin(i * i + 1));

for (const name of [...PREPARED, ...PREPARED_FOR_FLOATS]) {
  test(`${name} is prepared, and replays to the bit`, () => {
    const skipped = PREPARED.includes(name) ? ['string'] : ['string', 'int32'];
    const replay = (kernel, tensors) =>
      withProgram(kernel, [tensors], (f) => {
        const isExcused = Object.values(tensors).some((x) => skipped.includes(x.dtype));
        if (!isExcused) assert.doesNotMatch(f.explain(), /opaque/);
        return f(tensors);
      });
    for (const dtype of dtypesOf(name).filter((taken) => !skipped.includes(taken))) {
      for (let seed = 0; seed < 4; seed++) {
        withCase(name, dtype, seed, 'small', (trial) =>
          assert.deepEqual(resultsOf(name, trial, replay), resultsOf(name, trial)),
        );
      }
    }
  });
}

tidyTest('a replay refuses a bad value, and works again afterwards', () => {
  const x = tf.tensor([1, 2, 3]);
  const image = tf.ones([1, 2, 2, 1]);
  const [good, high, low] = [ints([0, 0]), ints([0, 3]), ints([0, -1])];
  const section = (a0) => tf.tensor([[1, 0, 0, a0, 0.5, 0]]);
  const cases = [
    [(i) => tf.gather(x, i), good, high, /GatherV2: the index value 3 is not in \[0, 2\]/],
    [(i) => tf.gatherND(x, tf.reshape(i, [2, 1])), good, low, /GatherNd: index -1 is out of range/],
    [(i) => tf.scatterND(i, tf.ones([2]), [3]), good, high, /ScatterNd: index 3 is out of range/],
    [(i) => tf.unsortedSegmentSum(tf.ones([2]), i, 3), good, high, /segment id 3 is out of range/],
    [(i) => tf.bincount(i, tf.zeros([0]), 3), good, low, /x must be non-negative, but holds -1/],
    [(n) => tf.pow(ints([2, 3]), n), high, low, /Pow: an integer to a negative power/],
    [(i) => tf.image.cropAndResize(image, tf.ones([2, 4]), i, [1, 1]), good, high, /names image 3/],
    [(sos) => ag.sosfilt(sos, x), section(1), section(2), /sos\[:, 3\] must be all ones/],
    [(a) => ag.lfilter([1], a, x), tf.tensor([2, 1]), tf.tensor([0, 1]), /a\[0\] must not be zero/],
  ];
  for (const [fn, valid, invalid, message] of cases) {
    withProgram(fn, [valid], (f) => {
      assert.doesNotMatch(f.explain(), /opaque/);
      assert.throws(() => f(invalid), message);
      assert.deepEqual(f(valid).dataSync(), fn(valid).dataSync());
    });
  }
});

tidyTest('a scalar exponent chooses its functor at each replay', () => {
  const values = [0, -0, Infinity, -Infinity, NaN, 1, ...wave(20000, 9)];
  for (const dtype of ['float32', 'float64', 'complex64']) {
    const base = ag.tensor(
      values,
      [dtype === 'complex64' ? values.length / 2 : values.length],
      dtype,
    );
    const exponents = [0.3, 2, 0.5, -1, 3, 4, 1.5, -2, -0.5, 0];
    const pow = (a, b) => tf.engine().runKernel('Pow', { a, b });
    assertPrepared(pow, ...exponents.map((exponent) => [base, tf.scalar(exponent)]));
  }
});

tidyTest('rows that get many terms are summed alike in a replay', () => {
  const ids = (period) => ints(listOf(990, (i) => i % period));
  const x = tf.tensor(wave(2970), [990, 3]);
  assertPrepared((i) => tf.unsortedSegmentSum(x, i, 40), [ids(40)], [ids(30)], [ids(1)]);
});

tidyTest('resampling by a huge ratio is prepared', () => {
  assertPrepared(
    (x) => ag.resample(x, { from: 5000, to: 1 }),
    [tf.tensor(wave(40000), [2, 20000])],
  );
});

tidyTest('convolution is prepared, by every method', () => {
  const [x, short, long] = [wave(3000), wave(5), wave(700)].map((values) => tf.tensor(values));
  assertPrepared((signal, kernel) => ag.convolve(signal, kernel), [x, short]);
  assertPrepared((signal) => ag.lfilter([1, 2, 1], [4], signal), [x]);
  assertPrepared((signal) => ag.convolve(signal, long, { method: 'fft' }), [x]);
  assertPrepared((signal) => ag.convolve(signal, long), [x]);
});

tidyTest('a replay of direct sums is exact when its operands turn out to be whole', () => {
  const direct = (options) => (x, kernel) =>
    ag.convolve(x, kernel, { method: 'direct', ...options });
  const layouts = [
    [[2, 20000], [7], { mode: 'same' }],
    [[30], [2, 9], {}],
    [[150, 130], [3, 4], { axes: [0, 1] }],
  ];
  for (const [signalShape, kernelShape, options] of layouts) {
    for (const dtype of ['float32', 'float64', 'complex64']) {
      const operand = (shape, size) => {
        const values = wave(tf.util.sizeFromShape(shape) * (dtype === 'complex64' ? 2 : 1), size);
        return ag.tensor(size > 1 ? values.map(Math.round) : values, shape, dtype);
      };
      const calls = [1, 50, 2 ** 15, 2 ** 30].map((size) => [
        operand(signalShape, size),
        operand(kernelShape, size),
      ]);
      assertPrepared(direct(options), ...calls);
    }
  }
  // The terms of the middle sum are near 2^80, and cancel to -1.
  const big = 2 ** 40;
  const doubles = (values) => ag.tensor(values, [2], 'float64');
  withProgram(direct({}), [doubles([0.5, 1]), doubles([1, 1])], (f) =>
    assert.equal(f(doubles([big + 1, big]), doubles([-big, big - 1])).dataSync()[1], -1),
  );
});
