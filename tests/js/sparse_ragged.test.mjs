import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const run = (name, inputs, attrs) => tf.engine().runKernel(name, inputs, attrs);
const ints = (values, shape) => tf.tensor(values, shape, 'int32');
const arraysOf = (tensors) => tensors.map((tensor) => tensor.arraySync());

function splitsOf(rows) {
  const splits = [0];
  for (const row of rows) splits.push(splits.at(-1) + row.length);
  return splits;
}

/** Lists of lists of words, as nested arrays. */
function randomRagged(random) {
  const list = (least, item) => Array.from({ length: random.integer(least, 4) }, item);
  return list(1, () => list(0, () => list(0, () => `w${random.integer(0, 99)}`)));
}

const splitsAndWords = (rows) => [splitsOf(rows), splitsOf(rows.flat()), rows.flat(2)];

function tensorsOf(rows) {
  const [outer, inner, words] = splitsAndWords(rows);
  return { splits: [ints(outer), ints(inner)], values: tf.tensor1d(words, 'string') };
}

test('raggedGather picks rows of nested lists', () => {
  const random = seeded(1);
  for (let round = 0; round < 30; round++) {
    const rows = randomRagged(random);
    const { splits, values } = tensorsOf(rows);
    const picks = Array.from({ length: round % 5 }, () => random.integer(0, rows.length - 1));
    const inputs = { paramsNestedSplits: splits, paramsDenseValues: values, indices: ints(picks) };
    const result = run('RaggedGather', inputs).map((tensor) => [...tensor.dataSync()]);
    assert.deepEqual(result, splitsAndWords(picks.map((i) => rows[i])));
  }
});

test('raggedTensorToTensor pads and crops nested lists', () => {
  const random = seeded(2);
  for (let round = 0; round < 30; round++) {
    const rows = randomRagged(random);
    const { splits, values } = tensorsOf(rows);
    const given = [0, 1, 2].map(() => random.pick([-1, 0, 1, 2, 5]));
    const result = run(
      'RaggedTensorToTensor',
      { shape: ints(given), values, defaultValue: tf.scalar('-'), rowPartitionTensors: splits },
      { rowPartitionTypes: ['ROW_SPLITS', 'ROW_SPLITS'] },
    );
    const longest = (lists) => Math.max(0, ...lists.map((list) => list.length));
    const needed = [[rows], rows, rows.flat()].map(longest);
    const shape = given.map((extent, axis) => (extent < 0 ? needed[axis] : extent));
    const expected = [];
    for (let i = 0; i < shape[0]; i++)
      for (let j = 0; j < shape[1]; j++)
        for (let k = 0; k < shape[2]; k++) expected.push(rows[i]?.[j]?.[k] ?? '-');
    assert.deepEqual([result.shape, result.dataSync()], [shape, expected]);
  }
});

test('raggedTensorToTensor repeats a default that is a complex vector', () => {
  const result = run(
    'RaggedTensorToTensor',
    {
      shape: ints(-1),
      values: ag.tensor([1, 2, 3, 4], [1, 2], 'complex128'),
      defaultValue: ag.tensor([5, 6, 7, 8], [2], 'complex128'),
      rowPartitionTensors: [ints(2), ints([1])],
    },
    { rowPartitionTypes: ['FIRST_DIM_SIZE', 'VALUE_ROWIDS'] },
  );
  assertTensor(result, 'complex128', [2, 1, 2], [5, 6, 7, 8, 1, 2, 3, 4], 0);
});

test('raggedRange steps in double precision', () => {
  const step = 2 ** -40;
  const [starts, limits, deltas] = [
    [1, 2],
    [1 + 2 * step, 0],
    [step, 1],
  ].map((values) => ag.tensor(values, [2], 'float64'));
  const [splits, values] = run('RaggedRange', { starts, limits, deltas });
  assert.deepEqual(splits.arraySync(), [0, 2, 2]);
  assertTensor(values, 'float64', [2], [1, 1 + step], 0);
});

test('sparseFillEmptyRows moves strings', () => {
  const result = run('SparseFillEmptyRows', {
    indices: ints([2, 1, 0, 3, 2, 0], [3, 2]),
    values: tf.tensor(['a', 'b', 'c']),
    denseShape: ints([4, 4]),
    defaultValue: tf.scalar('-'),
  });
  assert.deepEqual([...result[0].dataSync()], [0, 3, 1, 0, 2, 1, 2, 0, 3, 0]);
  assert.deepEqual(arraysOf(result.slice(1)), [[...'b-ac-'], [0, 1, 0, 1], [2, 0, 3]]);
});

test('sparseReshape works on more dense values than a tensor can have', () => {
  const result = tf.sparse.sparseReshape([[999_999, 123_456]], [1e6, 1e6], [-1, 1e4]);
  assert.deepEqual(arraysOf(Object.values(result)), [[[99_999_912, 3456]], [1e8, 1e4]]);
});

test('sparseSegmentMean keeps doubles, complex numbers and integers', () => {
  const meanOf = (data) =>
    run('SparseSegmentMean', { data, indices: ints([0, 1]), segmentIds: ints([1, 1]) });
  assertTensor(
    meanOf(ag.tensor([2, 2 ** -39], [2], 'float64')),
    'float64',
    [2],
    [0, 1 + 2 ** -40],
    0,
  );
  assertTensor(meanOf(tf.complex([1, 3], [2, 6])), 'complex64', [2], [0, 0, 2, 4], 0);
  assertTensor(meanOf(ints([2 ** 31 - 1, 2 ** 31 - 3])), 'int32', [2], [0, 2 ** 31 - 2], 0);
});

test('indices and partitions that point outside are refused', () => {
  const values = tf.ones([2]);
  const toDense = (shape, partitions, types) => () =>
    tf.raggedTensorToTensor(
      shape,
      values,
      0,
      partitions.map((list) => ints(list)),
      types,
    );
  const byIds = ['FIRST_DIM_SIZE', 'VALUE_ROWIDS'];
  for (const [call, cause] of [
    [toDense([2, 2], [[0, 3]], ['ROW_SPLITS']), /past values/],
    [toDense([2, 2], [[0, 2, 1]], ['ROW_SPLITS']), /sorted/],
    [toDense([2, 2], [[0, 2]], ['ROW_LIMITS']), /type must be/],
    [toDense([2, 2], [2, [-1, 0]], byIds), /row ids must/],
    [toDense([2, 2], [2, [0, 2]], byIds), /row ids must/],
    [toDense([2, 2], [2, [0, 0, 0]], byIds), /more row ids/],
    [toDense([1e6, 1e6], [2, [0, 1]], byIds), /too large/],
    [toDense([-2, 2], [2, [0, 1]], byIds), /negative/],
    [() => tf.raggedGather([ints([0, 3]), ints([0, 1, 2])], values, [0], 2), /past values/],
    [() => tf.raggedRange([0, 0], [2e9, 2e9], 1), /4000000000 elements/],
    [() => tf.raggedRange(0, Number.NaN, 1), /Requires/],
    [() => tf.sparse.sparseReshape([[0, 5]], [2, 2], [4]), /index 5/],
    [() => tf.sparse.sparseReshape([[0]], [2, 2], [4]), /inputShape/],
    [() => tf.sparse.sparseReshape([[0, 0]], [2e9, 2e9], [-1]), /too large/],
    [() => tf.sparse.sparseFillEmptyRows([[0]], values, [2], 0), /values must/],
    [() => tf.sparse.sparseFillEmptyRows([[0], [0]], values, [-1], 0), /negative/],
    [() => tf.sparse.sparseSegmentSum(values, [0], [2 ** 31 - 1]), /too large/],
  ]) {
    assert.throws(call, cause);
  }
});
