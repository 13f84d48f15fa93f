import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';

test('formats go by many names', () => {
  assert.deepEqual(
    ['nwc', 'NDHWC', 'channels_last', 'NCW', 'nchw', 'channelsFirst'].map(ag.parseFormat),
    ['NHWC', 'NHWC', 'NHWC', 'NCHW', 'NCHW', 'NCHW'],
  );
  assert.throws(() => ag.parseFormat('HWIO'), /parseFormat: unknown data format 'HWIO'/);
});

test('dimensions are found by letter and by number', () => {
  assert.deepEqual(
    [...'NDHWC012'].map((dim) => ag.dimIndex('NHWC', dim, 5)),
    [0, 1, 2, 3, 4, 1, 2, 3],
  );
  assert.deepEqual(
    [...'NCW0'].map((dim) => ag.getDim([7, 8, 9], 'NCHW', dim)),
    [7, 8, 9, 9],
  );
  assert.equal(ag.getDim(tf.zeros([1, 2, 3, 4]), 'NCHW', 'H'), 3);
  assert.throws(() => ag.dimIndex('NHWC', 'D'), /rank 4 has no dim 'D'/);
  assert.throws(() => ag.getDim([2, 3], 'NHWC', 'C'), /rank 3, 4 or 5/);
});

test('shapes and data are reordered', () => {
  assert.deepEqual(ag.shapeFromFormat('NCHW', 1, [2, 3], 4), [1, 4, 2, 3]);
  assert.deepEqual(ag.convertShape([null, 4, 2, 3], 'NCHW', 'NHWC'), [null, 2, 3, 4]);
  const x = tf.tensor([1, 2, 3, 4, 5, 6], [1, 3, 2]);
  assertTensor(ag.convertLayout(x, 'NWC', 'NCW'), 'float32', [1, 2, 3], [1, 3, 5, 2, 4, 6]);
});
