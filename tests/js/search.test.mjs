import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const ints = (values, shape) => tf.tensor(values, shape, 'int32');
const doubles = (values, shape) => ag.tensor(values, shape, 'float64');
const JUST_OVER_ONE = 1 + 2 ** -40;

test('unique keeps the first of each slice along any axis', () => {
  const random = seeded(2);
  const x = ints(
    Array.from({ length: 240 }, () => random.integer(0, 1)),
    [2, 60, 2],
  );
  for (const axis of [0, 1, 2, -2]) {
    const slicesOf = (tensor) => tf.unstack(tensor, axis).map((slice) => slice.dataSync().join());
    const distinct = [...new Set(slicesOf(x))];
    const { values, indices } = tf.unique(x, axis);
    assert.deepEqual(slicesOf(values), distinct);
    assert.deepEqual(
      indices.arraySync(),
      slicesOf(x).map((slice) => distinct.indexOf(slice)),
    );
  }
});

test('unique compares doubles, zeros, complex numbers and empty slices by value', () => {
  const placesIn = (x) => tf.engine().runKernel('Unique', { x }, { axis: 0 })[1].arraySync();
  assert.deepEqual(placesIn(doubles([1, JUST_OVER_ONE, 0, -0, 1])), [0, 1, 2, 2, 0]);
  assert.deepEqual(placesIn(tf.complex([1, 1, 1], [2, 3, 2])), [0, 1, 0]);
  assert.deepEqual(placesIn(tf.zeros([3, 0])), [0, 0, 0]);
  assert.deepEqual(placesIn(tf.zeros([0, 3])), []);
});

test('searchSorted does not narrow doubles or large integers', () => {
  const sorted = doubles([1, JUST_OVER_ONE, 2]);
  assertClose(tf.searchSorted(sorted, doubles([JUST_OVER_ONE, 1]), 'left'), [1, 0], 0);
  assertClose(tf.searchSorted(sorted, doubles([JUST_OVER_ONE, 1]), 'right'), [2, 1], 0);
  assertClose(tf.searchSorted(ints([2 ** 30, 2 ** 30 + 1]), ints([2 ** 30 + 1])), [1], 0);
});

test('bincount sums doubles, and marks a vector when binary', () => {
  const x = ints([2, 0, 2, 9]);
  const sums = tf.bincount(x, doubles([1, 5, 2 ** -40, 7]), 3);
  assertTensor(sums, 'float64', [3], [5, 0, JUST_OVER_ONE], 0);
  assertTensor(tf.denseBincount(x, [], 3, true), 'float32', [3], [1, 0, 1], 0);
});

test('multinomial draws each row on its own, in proportion', () => {
  const count = 20000;
  const row = [1000, -Infinity, 1000 + Math.log(3)];
  const [first, second] = tf.multinomial(doubles([...row, ...row], [2, 3]), count, 7).arraySync();
  const share = (holds) => first.filter(holds).length / count;
  assert.equal(
    share((drawn) => drawn === 1),
    0,
  );
  // 0.015 is over four standard deviations.
  assert(Math.abs(share((drawn) => drawn === 2) - 3 / 4) < 0.015);
  assert(Math.abs(share((drawn, i) => drawn === second[i]) - 10 / 16) < 0.015);
  const draws = (seed) => tf.multinomial([0.5, 0.5], 64, seed, true).arraySync();
  assert.notDeepEqual(draws(0.25), draws(0.26));
});

test('bad arguments of the search kernels are refused by name', () => {
  const x = tf.ones([2, 2]);
  const counted = { x: ints([1]), weights: tf.ones([1]) };
  for (const [name, inputs, attrs, cause] of [
    ['TopK', { x }, { k: 3 }, 'k must'],
    ['TopK', { x: tf.complex(x, x) }, { k: 1 }, 'complex64'],
    ['Unique', { x }, { axis: 2 }, 'axis 2'],
    ['SearchSorted', { sortedSequence: x, values: tf.ones([3, 2]) }, { side: 'left' }, 'values'],
    ['SearchSorted', { sortedSequence: x, values: x }, { side: 'up' }, 'side'],
    ['Bincount', { ...counted, x: ints([-1]) }, { size: 2 }, 'non-negative'],
    ['Bincount', { ...counted, weights: x }, { size: 2 }, 'weights'],
    ['DenseBincount', counted, { size: 2 ** 31 }, 'too large'],
    ['Multinomial', { logits: x }, { numSamples: 2 ** 31, seed: 1 }, 'too large'],
    ['Multinomial', { logits: tf.ones([1, 0]) }, { numSamples: 1, seed: 1 }, 'no outcome'],
    [
      'Multinomial',
      { logits: tf.neg(x) },
      { numSamples: 1, seed: 1, normalized: true },
      'negative',
    ],
  ]) {
    assert.throws(() => tf.engine().runKernel(name, inputs, attrs), RegExp(`${name}: .*${cause}`));
  }
});
