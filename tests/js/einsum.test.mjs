import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { isComplex, listOf, mapIndices, offsetOf, plus, sizeOf, times } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';
import { checkGradients, complexOf, realOf } from './support/slopes.mjs';

const random = seeded(12);

test('it reads equations as NumPy does', () => {
  const cases = JSON.parse(readFileSync(new URL('fixtures/einsum.json', import.meta.url)));
  const operand = (shape) =>
    tf.tensor(
      listOf(sizeOf(shape), (i) => ((i * 3) % 7) - 2),
      shape,
      'int32',
    );
  for (const { equation, shapes, shape, values } of cases) {
    assertTensor(ag.einsum(equation, ...shapes.map(operand)), 'int32', shape, values, 0);
  }
});

/** Small whole values, so that every dtype is exact. Some labels broadcast. */
function drawOperand(lengths, dtype) {
  const labels = listOf(random.integer(0, 4), () => random.pick(Object.keys(lengths)));
  const broadcast = random.pick([...labels, '', '', '']);
  const shape = labels.map((label) => (label === broadcast ? 1 : lengths[label]));
  const pairs = listOf(sizeOf(shape), () => [
    random.integer(-2, 2),
    isComplex(dtype) ? random.integer(-2, 2) : 0,
  ]);
  const values = isComplex(dtype) ? pairs.flat() : pairs.map(([re]) => re);
  return { labels, shape, pairs, tensor: ag.tensor(values, shape, dtype) };
}

/** The definition: a sum of products over every value of every label. */
function byLoop(operands, output) {
  const all = [...new Set(operands.flatMap(({ labels }) => labels))];
  const lengthOf = (label) =>
    Math.max(...operands.map(({ labels, shape }) => shape[labels.indexOf(label)] ?? 1));
  const shape = output.map(lengthOf);
  const sums = listOf(sizeOf(shape), () => [0, 0]);
  mapIndices(all.map(lengthOf), (index) => {
    const offsetIn = (labels, extents) =>
      offsetOf(
        extents,
        labels.map((label, axis) => index[all.indexOf(label)] % extents[axis]),
      );
    const factors = operands.map((x) => x.pairs[offsetIn(x.labels, x.shape)]);
    const at = offsetIn(output, shape);
    sums[at] = plus(sums[at], factors.reduce(times));
  });
  return { shape, sums };
}

test('random equations agree with a plain loop, in every dtype', () => {
  for (const dtype of ['int32', 'float32', 'float64', 'complex64', 'complex128']) {
    for (let trial = 0; trial < 100; trial++) {
      const lengths = Object.fromEntries(
        [...'aAbcz'].map((label) => [label, random.integer(1, 3)]),
      );
      const operands = listOf(random.integer(1, 5), () => drawOperand(lengths, dtype));
      const used = [...new Set(operands.flatMap(({ labels }) => labels))];
      const output = used.filter(() => random.unit() < 0.5).sort();
      const equation = `${operands.map(({ labels }) => labels.join(''))}->${output.join('')}`;
      const { shape, sums } = byLoop(operands, output);
      const result = ag.einsum(equation, ...operands.map(({ tensor }) => tensor));
      assertTensor(
        result,
        dtype,
        shape,
        isComplex(dtype) ? sums.flat() : sums.map(([re]) => re),
        0,
      );
    }
  }
});

test('every step has the precision of the result', () => {
  const [odd, large] = [tf.tensor([4097]), tf.tensor([65536], [1], 'int32')];
  const double = ag.tensor([1], [1], 'float64');
  assertTensor(ag.einsum('i,i,i', odd, odd, double), 'float64', [], [4097 ** 2], 0);
  assertTensor(ag.einsum('i,i,i', large, large, tf.ones([1])), 'float32', [], [2 ** 32], 0);
  assertTensor(ag.einsum('i,,i', double, { re: 0, im: 1 }, [0.1]), 'complex128', [], [0, 0.1], 0);
});

test('booleans give booleans, as in NumPy', () => {
  const mask = tf.tensor([1, 1, 0, 0], [2, 2], 'bool');
  assertTensor(ag.einsum('ij,kj,kl->i', mask, mask, mask), 'bool', [2], [1, 0], 0);
});

test('a chain of products starts at its small end', async () => {
  const [matrix, vector] = [realOf(20, 20), realOf(20)];
  const { kernels } = await tf.profile(() =>
    ag.einsum('ab,bc,cd,d', matrix, matrix, matrix, vector),
  );
  assert.deepEqual(
    kernels.map(({ outputShapes }) => outputShapes[0]),
    [[20], [20], [20]],
  );
});

test('gradients', () => {
  for (const of of [realOf, complexOf]) {
    checkGradients((a, b) => ag.einsum('ij,ji->j', a, b), [of(2, 3), of(3, 1)]);
    checkGradients((a, b) => ag.einsum('...ii,ij->...j', a, b), [of(2, 3, 3), of(3, 2)]);
    checkGradients((...all) => ag.einsum('...i,...j,jk', ...all), [of(2, 2), of(1, 3), of(3, 2)]);
  }
  checkGradients((a, b) => ag.einsum('iji,k->j', a, b), [complexOf(2, 3, 2), complexOf(2)]);
});

test('errors name their cause', () => {
  const [matrix, vector] = [realOf(2, 3), realOf(2)];
  const refused = [
    [[matrix, 'ij'], /equation comes first/],
    [['ij,j', matrix], /Expected 2 input tensors, received 1/],
    [['ij->i->', matrix], /more than one '->'/],
    [['i1', matrix], /'i1' must be letters/],
    [['...i...', matrix], /at most one '...'/],
    [['i', matrix], /'i' do not fit operand 0, of rank 2/],
    [['ij...k', matrix], /do not fit/],
    [['ij->k', matrix], /label k not present in the input/],
    [['ij->ii', matrix], /repeats the label 'i'/],
    [['...j->j', matrix], /needs '...'/],
    [['ii', realOf(1, 3)], /axes 'i' of operand 0.* differ/],
    [['ij,j', matrix, vector], /'j' has length 2 in operand 1, and 3/],
    [['...,...', matrix, vector], /an axis of '...' has length 2/],
    [['i', tf.tensor(['a'])], /string/],
  ];
  for (const [args, cause] of refused) {
    assert.throws(() => ag.einsum(...args), new RegExp(`einsum: .*${cause.source}`));
  }
});
