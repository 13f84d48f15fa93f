// What docs/accuracy.md says of NumPy and TensorFlow, against what they gave.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import '@tensorflow/tfjs-backend-cpu';
// For core's gradients, which it registers.
import '@tensorflow/tfjs-layers';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

/** Each element as a list of its one or two parts. */
function elementsOf(x) {
  const values = [...x.dataSync()];
  const parts = values.length / x.size;
  return Array.from({ length: x.size }, (_, i) => values.slice(i * parts, (i + 1) * parts));
}

/** Zeros, infinities and NaN must be the same, and other parts near, relative to the larger part. */
function agree(got, want, tolerance) {
  const scale = Math.max(0, ...want.filter(Number.isFinite).map(Math.abs));
  return want.every((part, i) =>
    !Number.isFinite(part) || (part === 0 && got[i] === 0)
      ? Object.is(got[i], part)
      : Math.abs(got[i] - part) <= tolerance * scale,
  );
}

const isFiniteElement = (parts) => parts.every(Number.isFinite);
const isZero = (part) => part === 0;

/** Whether the results differ at most in the signs of parts that `mayFlip` accepts. */
const differInSigns = ({ got, numpy, near }, mayFlip) =>
  near(
    got.map((part, i) => (mayFlip(part) && part === -numpy[i] ? numpy[i] : part)),
    numpy,
  );

/** Every kind of difference from NumPy: the functions that show it, and how to recognise it. */
const DIFFERENCES = [
  [/^float\d+\/mod$/, (c) => differInSigns(c, isZero) && c.near(c.got, c.tensorflow)],
  [
    /^float\d+\/(maximum|minimum)$/,
    ({ operands, got }) => operands.flat().every(isZero) && got[0] === 0,
  ],
  [/^float\d+\/polar$/, (c) => differInSigns(c, isZero)],
  [
    /^complex\d+\/(exp|cos|sinh|cosh|power)$/,
    (c) => !c.operands.every(isFiniteElement) && differInSigns(c, isZero),
  ],
  [
    /^complex\d+\/sin$/,
    (c) =>
      !Number.isFinite(c.operands[0][0]) && Number.isNaN(c.got[0]) && differInSigns(c, () => true),
  ],
  [
    /^complex\d+\/power$/,
    ({ operands: [z, w], got, tensorflow }) =>
      !isFiniteElement(z) && w[0] === -1 && w[1] === 0 && [...got, ...tensorflow].every(isZero),
  ],
];

const OUR_NAMES = {
  negative: 'neg',
  subtract: 'sub',
  multiply: 'mul',
  divide: 'div',
  power: 'pow',
};

test("special values are NumPy's, but for the listed differences", () => {
  const arrays = ag.decodeNpz(fixture('special_values.npz'));
  const keys = Object.keys(arrays).flatMap((name) => /^(.*)\/numpy$/.exec(name)?.[1] ?? []);
  const seen = new Set();
  for (const key of keys) {
    const [dtype, numpyName] = key.split('/');
    const name = OUR_NAMES[numpyName] ?? numpyName.replace('arc', 'a');
    const expected = arrays[`${key}/numpy`];
    const isUnary = expected.size === arrays[`${dtype}/x`].size;
    const inputs = (isUnary ? ['x'] : ['a', 'b']).map((input) => arrays[`${dtype}/${input}`]);
    const result = (ag[name] ?? tf[name])(...inputs);
    assert.equal(result.dtype, expected.dtype, key);

    const near = (a, b) => agree(a, b, /float32|complex64/.test(dtype) ? 2e-6 : 1e-14);
    const [operands, numpy] = [inputs.map(elementsOf), elementsOf(expected)];
    const tensorflow = arrays[`${key}/tensorflow`] && elementsOf(arrays[`${key}/tensorflow`]);
    for (const [i, got] of elementsOf(result).entries()) {
      if (near(got, numpy[i])) continue;
      const values = { operands: operands.map((x) => x[i]), got, numpy: numpy[i] };
      const difference = DIFFERENCES.find(
        ([names, matches]) =>
          names.test(key) && matches({ ...values, tensorflow: tensorflow?.[i], near }),
      );
      if (!difference) assert.fail(`${key}: ${inspect(values)}`);
      seen.add(difference);
    }
  }
  assert.equal(seen.size, DIFFERENCES.length);
});

// The operands are those of fixtures/conventions.py.
const int32 = (values, shape) => tf.tensor(values, shape, 'int32');
const z = () => tf.complex([1, 3], [2, -1]);
const signal = () => tf.tensor([1, 2, -3, 4, 0, 6, 7]);
const nanBesideOne = (shape) => tf.tensor([NaN, 1, 1, NaN], shape);
const pairs = (rows, columns) => [[0, 0], rows, columns, [0, 0]];
const stft = (frameLength, frameStep, window) =>
  ag.stft(signal(), { frameLength, frameStep, window });

/** Each case: how to compute it, the libraries that agree, and otherwise our outcome. */
const CONVENTIONS = {
  'int32 to a negative power': [
    () => ag.pow(int32([2, 1, -1, 0]), int32([-1])),
    ['numpy', 'tensorflow'],
  ],
  'int32 products': [() => tf.square(int32([2 ** 31 - 1])), ['numpy', 'tensorflow']],
  'int32 powers': [() => tf.pow(int32([3]), int32([40])), ['numpy', 'tensorflow']],
  'casts beyond int32': [
    () => tf.cast(tf.tensor([NaN, Infinity, -Infinity, 3e9, -3e9]), 'int32'),
    [],
    'int32 0 2147483647 -2147483648 2147483647 -2147483648',
  ],
  'casts within int32': [() => tf.cast([2.9, -2.9], 'int32'), ['numpy', 'tensorflow']],
  'casts to bool': [() => tf.cast([NaN, -0, 0.5], 'bool'), ['numpy', 'tensorflow']],
  'a cast of complex to bool': [() => ag.cast(tf.complex([0, 0], [1, 0]), 'bool'), ['tensorflow']],
  'a cast beyond float32': [() => ag.cast(Float64Array.of(1e300, -1e-300), 'float32'), ['numpy']],
  'division of int32': [
    () => ag.div(int32([1, -1, 0, 7]), int32([0, 0, 0, 2])),
    [],
    'float32 Infinity -Infinity NaN 3.5',
  ],
  'int32 beside float32': [() => ag.add(int32([1]), tf.tensor([0.5])), [], 'float32 1.5'],
  'hann of even length': [() => tf.signal.hannWindow(6), ['tensorflow']],
  'hann of odd length': [() => tf.signal.hannWindow(5), ['tensorflow']],
  'hamming of odd length': [() => tf.signal.hammingWindow(5), ['tensorflow']],
  'stft of even frames': [() => stft(6, 1), ['tensorflow']],
  'stft of odd frames': [() => stft(5, 2, tf.signal.hannWindow(5)), ['tensorflow']],
  fftfreq: [() => ag.fftfreq(5, 0.5, 'float64'), ['numpy']],
  'irfft of odd length': [() => ag.irfft(z(), { n: 3, norm: 'ortho' }), ['numpy']],
  'convolve with the longer kernel': [
    () => ag.convolve([1, 2], signal(), { mode: 'same' }),
    ['numpy'],
  ],
  'complex plus real': [() => tf.add(z(), 2), ['tensorflow']],
  'complex mean': [() => tf.mean(z()), ['tensorflow']],
  'depthwise in NCHW': [
    () => {
      const x = tf.reshape(tf.range(0, 8), [1, 2, 2, 2]);
      return tf.depthwiseConv2d(x, tf.tensor([1, 2, 3, 4], [1, 2, 2, 1]), 1, 'valid', 'NCHW');
    },
    ['tensorflow'],
  ],
  'transform of a batch': [
    () => tf.image.transform(tf.tensor([1, 2, 3, 4], [2, 1, 2, 1]), [[1, 0, 1, 0, 1, 0, 0, 0]]),
    ['tensorflow'],
  ],
  'maxPool of large int32': [
    () => tf.maxPool(int32([2 ** 24 + 1, 0], [1, 1, 2, 1]), [1, 2], 1, 'valid'),
    [],
    'an error',
  ],
  'sign of NaN': [() => tf.sign(NaN), [], 'float32 0'],
  'NaN in maxPool': [
    () => tf.maxPool(nanBesideOne([1, 2, 2, 1]), [1, 2], 1, 'valid'),
    ['tensorflow'],
  ],
  'NaN in maxPool3d': [
    () => tf.maxPool3d(nanBesideOne([1, 1, 2, 2, 1]), [1, 1, 2], 1, 'valid'),
    ['tensorflow'],
  ],
  'mean of int32': [() => tf.mean(int32([1, 2])), [], 'float32 1.5'],
  'int32 floorDiv by zero': [() => tf.floorDiv(int32([1]), int32([0])), [], 'int32 0'],
  'int32 mod by zero': [() => tf.mod(int32([1]), int32([0])), [], 'int32 0'],
  'range downwards': [() => tf.range(3, 0), [], 'float32 3 2 1'],
  'concat of mixed dtypes': [
    () => tf.concat([tf.tensor([true]), int32([2]), tf.tensor([0.5])]),
    [],
    'float32 1 2 0.5',
  ],
  'pooling of one pixel': [
    () => tf.maxPool(tf.tensor([1, 2, 3], [1, 1, 3, 1]), 1, [1, 2], pairs([0, 0], [1, 1])),
    [],
    'float32 -Infinity 2 -Infinity',
  ],
  'gradient of avgPool with pairs': [
    () => tf.grad((x) => tf.avgPool(x, 2, 1, pairs([1, 1], [1, 1])))(tf.ones([1, 2, 2, 1])),
    [],
    'float32 2.25 2.25 2.25 2.25',
  ],
};

/** The cases that this backend refuses, and how. */
const REFUSALS = {
  'int32 to a negative power': /^Error: Pow: .*negative power/,
  'maxPool of large int32': /^Error: MaxPool: .*int32 .*16777217/,
};

const textOf = (x) => [x.dtype, ...Array.from(x.dataSync(), (value) => inspect(value))].join(' ');

function outcomeOf(name) {
  const [compute] = CONVENTIONS[name];
  if (!(name in REFUSALS)) return textOf(compute());
  assert.throws(compute, REFUSALS[name]);
  return 'an error';
}

function isSameOutcome(...outcomes) {
  const [[dtype, ...got], [wantedDtype, ...want]] = outcomes.map((text) => text.split(' '));
  if (dtype !== wantedDtype || got.length !== want.length) return false;
  return (
    outcomes[0] === outcomes[1] ||
    agree(got.map(Number), want.map(Number), dtype === 'int32' ? 0 : 1e-6)
  );
}

test('conventions agree with NumPy and TensorFlow where the docs say so, and only there', () => {
  const libraries = Object.entries(JSON.parse(fixture('conventions.json')));
  const recorded = new Set(libraries.flatMap(([, cases]) => Object.keys(cases)));
  assert.deepEqual(new Set(Object.keys(CONVENTIONS)), recorded);
  for (const [name, [, agreeing, own]] of Object.entries(CONVENTIONS)) {
    const ours = outcomeOf(name);
    const same = libraries.filter(([, cases]) => name in cases && isSameOutcome(ours, cases[name]));
    assert.deepEqual(
      same.map(([library]) => library),
      agreeing,
      `${name}: ${ours}`,
    );
    if (own) assert.equal(ours, own, name);
  }
});

test("stft's named windows are periodic at odd lengths too, unlike TensorFlow's", () => {
  const periodic = [0, 1, 2, 3, 4].map((i) => Math.sin((Math.PI * i) / 5) ** 2);
  assertClose(stft(5, 2), stft(5, 2, tf.tensor(periodic)));
});

test('the cpu backend differs where the docs say so', async () => {
  const onCpu = {
    'complex plus real': 'complex64 3 2 NaN NaN',
    'complex mean': 'float32 2',
    'depthwise in NCHW': 'float32 6 14 22 38',
    'transform of a batch': 'float32 2 0 0 0',
    'int32 products': 'int32 0',
    'int32 powers': 'int32 689956864',
    'maxPool of large int32': 'int32 16777217',
    'casts beyond int32': 'int32 0 0 0 -1294967296 1294967296',
  };
  const cases = Object.entries(onCpu);
  for (const [name, theirs] of cases) assert(!isSameOutcome(outcomeOf(name), theirs), name);
  await tf.setBackend('cpu');
  try {
    for (const [name, theirs] of cases) {
      const [compute] = CONVENTIONS[name];
      assert.equal(
        tf.tidy(() => textOf(compute())),
        theirs,
        name,
      );
    }
  } finally {
    await tf.setBackend('wasm');
  }
});

test('softmax gives masked scores a weight of exactly 0, in long rows too', () => {
  const masks = [-Infinity, -1e9, -200, -106];
  const scores = Array.from({ length: 603 }, (_, i) => (i % 3 === 0 ? 0 : masks[i % 4]));
  const expected = scores.map((score) => (score === 0 ? Math.fround(1 / 201) : 0));
  assert.deepEqual([...tf.softmax(scores).dataSync()], expected);
});
