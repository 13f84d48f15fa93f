// ONNX's integers, against arithmetic on BigInts.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertHolds } from './support/files.mjs';
import {
  array,
  codeOf,
  fileOf,
  graph,
  INT64_MAX,
  int64s,
  node,
  scalar,
} from './support/onnx_models.mjs';
import { assertCompiled, assertRuns, modelTest, RUNS } from './support/onnx_runtime.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(64);
const NARROW = ['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32'];
const INEXACT = /^Error: run: .*int64/;

const bitsOf = (type) => Number(type.match(/\d+/));
const wrapped = (type, value) =>
  (type.startsWith('u') ? BigInt.asUintN : BigInt.asIntN)(bitsOf(type), value);
const arrayOf = (type, values, shape) =>
  array(
    type,
    values.map((value) => Number(wrapped(type, value))),
    shape,
  );

/** Often an extreme of the type, and never 0. */
function draw(type) {
  const half = 2n ** BigInt(bitsOf(type) - 1);
  return wrapped(
    type,
    random.pick([half, half - 1n, -1n, 3n, BigInt(random.integer(0, 2 ** 32)) | 1n]),
  );
}

const modelOf = (op, type, inputs, attributes, weights) => {
  const ports = Object.fromEntries([...inputs].map((name) => [name, [type]]));
  const names = [...inputs, ...Object.keys(weights ?? {})];
  return fileOf(graph(ports, [node(op, names, 'y', attributes)], 'y', weights));
};

const pairwise = (formula) => (a, b) => a.map((value, at) => formula(value, b[at]));
const sumOf = (values) => values.reduce((a, b) => a + b);

const FORMULAS = [
  ['Add', 'ab', pairwise((a, b) => a + b)],
  ['Sub', 'ab', pairwise((a, b) => a - b)],
  ['Mul', 'ab', pairwise((a, b) => a * b)],
  ['Div', 'ab', pairwise((a, b) => a / b)],
  ['Mod', 'ab', pairwise((a, b) => ((a % b) + b) % b)],
  ['Mod', 'ab', pairwise((a, b) => a % b), { fmod: 1 }],
  ['Max', 'ab', pairwise((a, b) => BigInt(Math.max(Number(a), Number(b))))],
  ['Neg', 'a', (a) => a.map((value) => -value)],
  ['Abs', 'a', (a) => a.map((value) => (value < 0 ? -value : value))],
  ['ReduceSum', 'a', (a) => [sumOf(a)]],
  ['ReduceL1', 'a', (a) => [sumOf(a.map((value) => (value < 0 ? -value : value)))]],
  ['ReduceProd', 'a', (a) => [a.reduce((x, y) => x * y)]],
];

for (const type of NARROW) {
  modelTest(`${type} wraps around at its own width`, (load) => {
    for (const [op, inputs, formula, attributes] of FORMULAS) {
      const operands = listOf(RUNS, () => [...inputs].map(() => listOf(24, () => draw(type))));
      const runs = operands.map((lists) =>
        Object.fromEntries(lists.map((list, at) => [inputs[at], arrayOf(type, list)])),
      );
      const expected = operands.map((lists) => ({ y: arrayOf(type, formula(...lists)) }));
      assertRuns(load(modelOf(op, type, inputs, attributes)), runs, expected);
    }
  });
}

modelTest('Cast keeps the low bits', (load) => {
  for (const from of [...NARROW, 'int64']) {
    for (const to of NARROW) {
      const drawn = () => (from === 'int64' ? draw('int32') * 1000001n : draw(from));
      const lists = listOf(RUNS, () => listOf(12, drawn));
      const runs = lists.map((list) => ({ a: arrayOf(from, list) }));
      assertRuns(
        load(modelOf('Cast', from, 'a', { to: codeOf(to) })),
        runs,
        lists.map((list) => ({ y: arrayOf(to, list) })),
      );
    }
  }
});

const BIG = 2 ** 31 - 1;
const HUGE = 2 ** 53 - 1;

/** The op, its inputs and attributes, an operand that outgrows int32, the result, and one that outgrows float64. */
const OVERFLOWS = [
  ['Add', 'ab', {}, [BIG, 1], [2 * BIG, 2], [HUGE, 1]],
  ['Sum', 'abc', {}, [BIG, 1], [3 * BIG, 3], [HUGE, 1]],
  ['Mul', 'ab', {}, [2 ** 20 + 1, 1], [(2 ** 20 + 1) ** 2, 1], [BIG, 1]],
  ['Pow', 'ab', {}, [12, 1], [8916100448256, 1], [17, 1]],
  ['Neg', 'a', {}, [-(2 ** 31), 1], [2 ** 31, -1]],
  ['Abs', 'a', {}, [-(2 ** 31), 1], [2 ** 31, 1]],
  ['MatMul', 'ab', {}, [2 ** 20, 1], [2 ** 40 + 1], [BIG, 2]],
  ['Einsum', 'ab', { equation: 'i,i' }, [2 ** 20, 1], [2 ** 40 + 1], [BIG, 2]],
  ['ReduceSum', 'a', {}, [BIG, 2], [BIG + 2], [HUGE, 2]],
  ['ReduceSumSquare', 'a', {}, [2 ** 20, 1], [2 ** 40 + 1], [BIG, 2]],
  ['ReduceProd', 'a', {}, [BIG, 3], [3 * BIG], [BIG, BIG]],
  ['ReduceMean', 'a', {}, [BIG, BIG], [BIG]],
];

modelTest('an int64 that outgrows int32 is float64 or an Error, also in a replay', (load) => {
  for (const [op, inputs, attributes, large, result, tooLarge] of OVERFLOWS) {
    for (const earlierRuns of [0, RUNS]) {
      const model = load(modelOf(op, 'int64', inputs, attributes));
      const run = (values) =>
        model.run(Object.fromEntries([...inputs].map((name) => [name, values]))).y;
      for (let at = 0; at < earlierRuns; at++) assert.equal(run([at, 1]).dtype, 'int32');
      if (earlierRuns > 0) assertCompiled(model);
      for (let at = 0; at < RUNS; at++) assert.deepEqual([...run(large).dataSync()], result, op);
      if (tooLarge) assert.throws(() => run(tooLarge), INEXACT, op);
      assert.equal(run([2, 1]).dtype, 'int32');
    }
  }
});

modelTest(
  'an int64 that is large only at first does not change the dtype of later results',
  (load) => {
    const model = load(modelOf('Add', 'int64', 'ab'));
    for (let at = 0; at < RUNS; at++)
      assertHolds(model.run({ a: [BIG], b: [at + 1] }).y, 'float64', [1], [BIG + at + 1]);
    assertHolds(model.run({ a: [1], b: [2] }).y, 'int32', [1], [3]);
  },
);

modelTest('the same holds inside a compiled function', (load) => {
  const model = load(modelOf('Mul', 'int64', 'ab'));
  const square = ag.compile((a) => model.run({ a, b: a }).y, { strict: true });
  const run = (value) => square(tf.tensor1d([value], 'int32'));
  for (let at = 0; at < RUNS; at++) assertHolds(run(at), 'int32', [1], [at * at]);
  assertHolds(run(2 ** 20), 'float64', [1], [2 ** 40]);
  assert.throws(() => run(BIG), INEXACT);
  square.dispose();
});

modelTest('large terms that cancel give an Error, not a rounded sum', (load) => {
  const model = load(modelOf('ReduceSum', 'int64', 'a'));
  for (let at = 0; at < RUNS; at++) model.run({ a: [2 ** 40, at, 0] });
  assert.throws(() => model.run({ a: [2 ** 60, 1, -(2 ** 60)] }), INEXACT);
});

modelTest('shapes that are computed as numbers do not wrap or round', (load) => {
  const productOf = (a, b) =>
    fileOf(graph({}, [node('Mul', 'a b', 'y')], 'y', { a: int64s(a), b: int64s(b) }));
  assertHolds(load(productOf(BIG, 4)).run({}).y, 'float64', [1], [4 * BIG]);
  assert.throws(() => load(productOf(BIG, BIG)), /Mul.*int64/);
  assert.throws(() => load(productOf(INT64_MAX, 1)), /Mul.*int64/);
  assert.throws(() => load(productOf(2n ** 53n + 1n, 1)), /9007199254740993.*exactly/);
});

modelTest(
  'INT64_MAX ends a Slice, even after other ops have moved it, and is no result',
  (load) => {
    const nodes = [
      node('Cast', 'last', 'cast', { to: codeOf('int64') }),
      node('Unsqueeze', 'cast zero', 'end'),
      node('Concat', 'end lowest', 'ends', { axis: 0 }),
      node('Slice', 'x starts ends axes steps', 'y'),
    ];
    const weights = {
      last: scalar('int64', INT64_MAX),
      lowest: int64s(-INT64_MAX - 1n),
      zero: int64s(0),
      starts: int64s(1, -1),
      axes: int64s(0, 1),
      steps: int64s(1, -1),
    };
    const model = load(fileOf(graph({ x: ['float32'] }, nodes, 'y', weights)));
    for (let at = 0; at < RUNS; at++)
      assertHolds(
        model.run({
          x: [
            [1, 2],
            [3, at],
          ],
        }).y,
        'float32',
        [1, 2],
        [at, 3],
      );
    assertCompiled(model);
    assert.throws(
      () => load(fileOf(graph({}, nodes.slice(0, 1), 'cast', weights))).run({}),
      INEXACT,
    );
  },
);

modelTest('a division by 0 and an index out of range are Errors, also in a replay', (load) => {
  for (const [op, cause] of [
    ['Div', /Div.*divisor/],
    ['Mod', /Mod.*divisor/],
    ['Gather', /Gather.*index/],
    ['GatherElements', /index/],
  ]) {
    const model = load(modelOf(op, 'int32', 'ab'));
    for (let at = 0; at < RUNS; at++) {
      assert.throws(() => model.run({ a: [1, 2], b: [0, -3] }), cause);
      model.run({ a: [at, 2], b: [1, -1] });
    }
    assertCompiled(model);
  }
});
