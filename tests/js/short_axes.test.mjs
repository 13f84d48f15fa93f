// Ops on many elements whose innermost loops are short, against a plain loop.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** For each element of `shape`, the index of the one that an operand broadcasts to it. */
const sourcesOf = (own, shape) =>
  listOf(sizeOf(shape), (at) => {
    let [index, stride, rest] = [0, 1, at];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      index += ((rest % shape[axis]) % own[axis]) * stride;
      rest = Math.floor(rest / shape[axis]);
      stride *= own[axis];
    }
    return index;
  });

/** A long axis and some short ones, in any order. */
function shapeFrom(random) {
  const shape = listOf(random.integer(1, 3), () => random.pick([2, 2, 3, 4, 5, 7, 16, 17]));
  const long = Math.ceil(random.integer(2000, 12000) / sizeOf(shape));
  return shape.toSpliced(random.pick([0, 0, 1]), 0, long);
}

/** It checks the third call too, which is a replay. */
function assertGives(fn, operands, expected, label) {
  const compiled = ag.compile(fn, { strict: true });
  for (let call = 0; call < 3; call++) {
    const values = compiled(...operands).dataSync();
    assert.equal(values.length, expected.length);
    const wrong = expected.findIndex((value, at) => value !== values[at]);
    assert.equal(wrong, -1, `call ${call} on ${label}`);
  }
  compiled.dispose();
}

const KINDS = {
  float32: [(a, b) => ag.sub(ag.mul(a, b), b), (a, b) => [a * b - b]],
  float64: [(a, b) => ag.sub(ag.mul(a, b), b), (a, b) => [a * b - b]],
  complex64: [
    (a, b) => ag.sub(tf.complex(a, a), tf.complex(b, tf.neg(b))),
    (a, b) => [a - b, a + b],
  ],
  bool: [(a, b) => tf.logicalAnd(a, tf.logicalNot(b)), (a, b) => [Number(a && !b)]],
};

for (const [kind, [fn, ofElements]] of Object.entries(KINDS)) {
  test(`${kind} operands broadcast along any short axes`, () => {
    const random = seeded(5);
    for (let trial = 0; trial < 60; trial++) {
      const full = shapeFrom(random);
      const shapes = [0.2, 0.5].map((share) => full.map((n) => (random.unit() < share ? 1 : n)));
      const shape = full.map((_, axis) => Math.max(shapes[0][axis], shapes[1][axis]));
      const [a, b] = shapes.map((own) =>
        listOf(sizeOf(own), () => random.integer(0, kind === 'bool' ? 1 : 999)),
      );
      const [inA, inB] = shapes.map((own) => sourcesOf(own, shape));
      const dtype = kind === 'complex64' ? 'float32' : kind;
      const operands = [a, b].map((values, k) => ag.tensor(values, shapes[k], dtype));
      const expected = inA.flatMap((index, at) => ofElements(a[index], b[inB[at]]));
      assertGives(fn, operands, expected, JSON.stringify(shapes));
    }
  });
}

test('a chain reads slices and transposes of tiny matrices', () => {
  const random = seeded(6);
  for (let trial = 0; trial < 30; trial++) {
    const [count, rows, columns] = [
      random.integer(300, 900),
      ...listOf(2, () => random.integer(3, 9)),
    ];
    const x = tf.reshape(tf.range(0, count * rows * columns), [count, rows, columns]);
    const fn = (x) => tf.add(tf.transpose(tf.slice(x, [0, 1, 1]), [0, 2, 1]), 1);
    const expected = listOf(count, (k) =>
      listOf(columns - 1, (j) => listOf(rows - 1, (i) => (k * rows + i + 1) * columns + j + 2)),
    );
    assertGives(fn, [x], expected.flat(2), `${x.shape}`);
  }
});

test('softmax of many tiny rows is that of each row', () => {
  const random = seeded(7);
  const special = [Number.NaN, 1 / 0, -1 / 0, -1 / 0, 1e30, -200];
  for (const [dtype, tolerance] of Object.entries({ float32: 1e-6, float64: 1e-14 })) {
    for (const length of [1, 2, 3, 4, 5]) {
      const draw = () =>
        random.unit() < 0.05 ? Math.fround(random.pick(special)) : random.integer(-80, 80) / 8;
      const rows = listOf(300, () => listOf(length, draw));
      const expected = rows.flatMap((row) => {
        const weights = row.map((value) => Math.exp(value - Math.max(...row)));
        return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
      });
      const logits = ag.tensor(rows, undefined, dtype);
      assertClose(tf.engine().runKernel('Softmax', { logits }, { dim: 1 }), expected, tolerance);
    }
  }
});
