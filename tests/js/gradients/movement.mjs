import assert from 'node:assert/strict';
import { ag, tf } from '../support/backend.mjs';
import { assertTensor, test } from '../support/check.mjs';
import {
  BOTH,
  complexOf as c,
  checkGradients as check,
  ints,
  kernel,
  realOf as r,
} from '../support/slopes.mjs';

test('reshaping, slicing, padding and joining', () => {
  const margins = [
    [1, 0],
    [2, 1],
    [0, 2],
  ];
  for (const f of [
    (z) => tf.reshape(z, [4, -1]),
    (z) => tf.expandDims(z, 1),
    (z) => tf.transpose(z, [1, 2, 0]),
    (z) => kernel('Transpose', { x: z }, { perm: [1, -1, 0] }),
    (z) => tf.reverse(z, [0, -1]),
    (z) => tf.tile(z, [2, 1, 3]),
    (z) => tf.slice(z, [1, 1], [1, -1]),
    (z) => tf.stridedSlice(z, [1, 2, 0], [2, 0, 4], [1, -1, 2], 0, 2, 0, 0, 1),
    (z) => tf.pad(z, margins, 3),
    (z) => tf.mirrorPad(z, margins, 'reflect'),
    (z) => tf.mirrorPad(z, margins, 'symmetric'),
    (z) => tf.spaceToBatchND(z, [2], [[1, 0]]),
    (z) => tf.batchToSpaceND(z, [2], [[1, 0]]),
    (z) => kernel('DepthToSpace', { x: tf.expandDims(z) }, { blockSize: 2, dataFormat: 'NHWC' }),
    (z) => tf.split(z, [1, 3], -1)[1],
    (z) => tf.unstack(z, 1)[2],
    (z) => tf.split(z, 1)[0],
    (z) => tf.slice(z, 1),
    (z) => tf.reverse(z),
    (z) => tf.broadcastTo(z, [2, 2, 3, 4]),
    (z) => tf.stridedSlice(z, [0, 0, 3], [0, 0, 0], [1, 1, -2], 0, 0, 1, 2),
    (z) => tf.concat([z, tf.slice(z, 0, [2, 1, 4]), z], -2),
    (z) => tf.stack([z, ag.conj(z)], 2),
  ]) {
    for (const input of [r, c]) check(f, [input(2, 3, 4)]);
  }
  for (const input of [r, c]) {
    check(tf.diag, [input(3)]);
    check((z) => tf.tile(z, [2, 1, 1, 3, 2]), [input(1, 2, 1, 2, 2)]);
    check((z) => tf.unstack(z)[0], [input(1, 3)]);
    check(
      (z) => kernel('DepthToSpace', { x: z }, { blockSize: 2, dataFormat: 'NCHW' }),
      [input(1, 8, 1, 2)],
    );
  }
});

test('gathers and scatters, with repeated indices', () => {
  const pairs = ints([
    [1, 2],
    [0, 0],
    [1, 2],
  ]);
  for (const input of [r, c]) {
    check((z) => tf.gather(z, pairs, -1), [input(2, 3)]);
    check((z) => tf.gather(z, pairs, 1, 1), [input(3, 3, 2)]);
    check((z) => tf.gatherND(z, pairs), [input(2, 3, 2)]);
    check((z) => tf.scatterND(pairs, z, [2, 3, 2]), [input(3, 2)]);
    check((z) => tf.scatterND(ints([3, 1, 3]), z, [4]), [input(3)]);
    check((z, updates) => tf.tensorScatterUpdate(z, pairs, updates), [input(2, 3), input(3)]);
    check((values, rest) => tf.sparseToDense(pairs, values, [2, 3], rest), [input(3), input()]);
    check((z) => tf.unsortedSegmentSum(z, ints([2, -1, 0, 2]), 3), [input(4, 2)]);
    check((z) => tf.gather(z, pairs, 2, 2), [input(3, 2, 3)]);
    check((z) => tf.gather(z, pairs, 2, -1), [input(3, 2, 3, 2)]);
    check((z) => tf.gather(z, ints(1), -2), [input(2, 3, 2)]);
    check((z) => tf.gatherND(z, ints([1, 2])), [input(2, 3, 2)]);
    check((z, rest) => tf.sparseToDense(pairs, z, [2, 3], rest), [input(), input()]);
  }
});

test('empty tensors have empty gradients', () => {
  for (const f of [tf.sum, tf.mean, tf.prod, tf.reverse, (z) => tf.tile(z, [2, 2])]) {
    assertTensor(tf.grad((z) => ag.real(f(z)))(c(0, 2)), 'complex64', [0, 2], []);
    assertTensor(tf.grad(f)(r(0, 2)), 'float32', [0, 2], []);
  }
});

test('padding with the edge and by wrapping around', () => {
  const paddings = [
    [2, 1],
    [1, 3],
  ];
  for (const mode of ['edge', 'wrap'])
    check((x) => kernel('MirrorPad', { x }, { paddings, mode }), [r(2, 3)]);
});

test('weighted gathering', () => {
  const indices = ints([
    [0, 2],
    [1, 1],
    [2, 0],
    [0, 1],
  ]);
  for (const axis of [0, 1, -1]) {
    const f = (x, weights) => kernel('WeightedGather', { x, indices, weights }, { axis });
    check(f, [r(3, 3, 3), r(4, 2)]);
  }
});

test('scattering with a reduction', () => {
  const indices = ints([2, 0, 2]);
  const by = (reduction) => (tensor, updates) =>
    kernel('TensorScatterReduce', { tensor, indices, updates }, { reduction });
  for (const reduction of ['add', 'max', 'min']) check(by(reduction), [r(4, 2), r(3, 2)]);
  const tied = [tf.tensor([1, 5, 7]), tf.tensor([7, 3, 7])];
  const gradients = tf.grads(by('max'))(tied, tf.tensor([1, 2, 3]));
  assert.deepEqual(
    gradients.map((x) => x.arraySync()),
    [
      [0, 2, 1],
      [1, 1, 1],
    ],
  );
  assert.throws(() => tf.grads(by('mul'))(tied), /'mul' has no gradient/);
});

test('mirrorPad of a vector with unequal margins', () => {
  check((x) => tf.mirrorPad(x, [[2, 1]], 'reflect'), [r(4)]);
  check((x) => tf.mirrorPad(x, [[3, 1]], 'symmetric'), [r(4)]);
});

test('sparse and ragged tensors, and weighted counts', () => {
  const [rows, segments] = [ints([2, 0, 2, 1]), ints([0, 0, 2, 2])];
  check((data) => tf.sparse.sparseSegmentSum(data, rows, segments), [r(4, 2)]);
  check((data) => tf.sparse.sparseSegmentMean(data, rows, segments), [r(4, 2)]);
  const places = ints([3, 0, 0, 1, 3, 1], [3, 2]);
  const filled = (values, rest) =>
    tf.sparse.sparseFillEmptyRows(places, values, ints([5, 2]), rest);
  check((values, rest) => filled(values, rest).outputValues, [r(3), r()]);

  const splits = [ints([0, 2, 2, 5])];
  check((values) => tf.raggedGather(splits, values, rows, 1).outputDenseValues, [r(5, 2)]);
  const dense = (values, rest) =>
    tf.raggedTensorToTensor(ints([4, 2]), values, rest, splits, ['ROW_SPLITS']);
  check(dense, [r(5), r()]);

  const values = [1, 5, 1, 0, 2, 3];
  check((weights) => tf.bincount(ints(values), weights, 3), [r(6)]);
  for (const shape of [[6], [2, 3]]) {
    for (const binary of BOTH) {
      check((weights) => tf.denseBincount(ints(values, shape), weights, 3, binary), [r(...shape)]);
    }
  }
});
