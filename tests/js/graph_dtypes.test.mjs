// Whole graphs in the dtypes that tfjs lacks, against the results that fixtures/graph_dtypes.py records.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test as nodeTest } from 'node:test';
import '@tensorflow/tfjs-backend-cpu';
import * as converter from '@tensorflow/tfjs-converter';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { execute } from './support/graphs.mjs';

const CASES = JSON.parse(readFileSync(new URL('fixtures/graph_dtypes.json', import.meta.url)));
const TOLERANCES = { float32: 1e-6, float64: 1e-14, complex128: 1e-14 };

function tensorOf({ dtype, shape, values }) {
  if (dtype === 'string') return tf.tensor(values, shape, dtype);
  const isCores = dtype !== 'float64' && dtype !== 'complex128';
  return (isCores ? tf : ag).tensor(values.map(Number), shape, dtype);
}

function load(modelTopology, weights = {}) {
  const entries = Object.entries(weights);
  const bytesOf = ({ dtype, values }) =>
    new Uint8Array((dtype === 'int32' ? Int32Array : Float32Array).from(values).buffer);
  return converter.loadGraphModelSync(
    tf.io.fromMemorySync({
      modelTopology,
      weightSpecs: entries.map(([name, { dtype, shape }]) => ({ name, dtype, shape })),
      weightData: Uint8Array.from(entries.flatMap(([, weight]) => [...bytesOf(weight)])).buffer,
    }),
  );
}

function compare(results, expected, { name, group, graph }) {
  for (const [i, [output, { dtype, shape, values }]] of Object.entries(expected).entries()) {
    const label = `${name}, ${graph.node.find((node) => node.name === output).input}`;
    const result = [results].flat()[i];
    assert.deepEqual([result.dtype, result.shape], [dtype, shape], label);
    const tolerance = group === 'half' ? 0 : (TOLERANCES[dtype] ?? 0);
    if (dtype === 'string') assert.deepEqual(result.dataSync(), values, label);
    else assertClose(result, values.map(Number), tolerance, label);
  }
}

/** `runnerOf(model, outputs)` gives the function that is given the inputs. */
async function check(one, runnerOf, repeats = 1) {
  const model = load(one.graph, one.weights);
  const inputs = Object.entries(one.inputs).map(([name, x]) => [name, tensorOf(x)]);
  const run = runnerOf(model, Object.keys(one.runs[0]));
  for (const expected of one.runs) {
    for (let i = 0; i < repeats; i++) compare(await run(Object.fromEntries(inputs)), expected, one);
  }
  run.dispose?.();
  model.dispose();
}

const sync = (model, outputs) => (feed) => model.execute(feed, outputs);
const async = (model, outputs) => (feed) => model.executeAsync(feed, outputs);
const needsAsync = ({ graph }) => graph.node.some(({ op }) => /NonMax|While|If$/.test(op));

for (const group of new Set(CASES.map((one) => one.group))) {
  test(`graphs of the group '${group}' give TensorFlow's values`, async (context) => {
    // executeAsync warns that most of these graphs do not need it.
    context.mock.method(console, 'warn', () => {});
    for (const one of CASES.filter((candidate) => candidate.group === group)) {
      await check(one, async);
      if (needsAsync(one)) continue;
      await check(one, sync);
      await check(one, (...model) => ag.compile(sync(...model)), group === 'random' ? 1 : 4);
    }
  });
}

const ints = (values) => tf.tensor(values, undefined, 'int32');
const typed = (type) => ({ T: { type } });
const graphOf = (...node) => ({ node, versions: { producer: 1 } });
const source = (name, type, op = 'Placeholder') => ({ name, op, attr: { dtype: { type } } });

test('a wide integer that int32 cannot hold is an Error that names the node, op and dtype', () => {
  const [most, least] = [2 ** 31 - 1, -(2 ** 31)];
  const refused = [
    ['AddV2', [ints([0, most]), ints(1)], 'DT_INT64'],
    ['Mul', [ints(65536), ints(65536)], 'DT_INT64'],
    ['Neg', [ints(least)], 'DT_INT64'],
    ['Pow', [ints(2), ints(64)], 'DT_INT64'],
    ['Sum', [ints([most, most, 2]), ints(0)], 'DT_INT64'],
    ['MatMul', [ints([[most]]), ints([[2]])], 'DT_INT64'],
    ['Sub', [ints(1), ints(2)], 'DT_UINT32'],
    ['AddV2', [ints(most), ints(1)], 'DT_UINT64'],
    ['Cast', [tf.scalar(2 ** 31)], 'DT_INT64'],
    ['Cast', [tf.scalar(Number.NaN)], 'DT_INT64'],
    ['Cast', [ints(-1)], 'DT_UINT32'],
  ];
  for (const [op, inputs, type] of refused) {
    const attr = op === 'Cast' ? { DstT: { type } } : typed(type);
    assert.throws(() => execute(op, inputs, attr), new RegExp(`${op}: the node 'out' .*${type}`));
  }
  const buckets = { num_buckets: { i: `${2 ** 40}` } };
  assert.throws(() => execute('StringToHashBucketFast', [tf.tensor(['a'])], buckets), /DT_INT64/);

  const model = load(graphOf(source('x', 22), { name: 'y', op: 'Identity', input: ['x'] }));
  assert.throws(() => model.execute(ints(-1)), /'x' .*DT_UINT32/);
});

test('a compiled graph checks its wide integers at every call', () => {
  const square = { name: 'y', op: 'Square', input: ['x'], attr: typed('DT_INT64') };
  const model = load(graphOf(source('x', 'DT_INT64'), square));
  const run = ag.compile((x) => model.execute(x), { strict: true });
  for (let i = 0; i < 4; i++) assertClose(run(ints([i])), [i * i], 0);
  assert.throws(() => run(ints([65536])), /Square: .*DT_INT64 value/);
  assertClose(run(ints([46340])), [46340 ** 2], 0);
  run.dispose();
});

test('an op without doubles is refused only if it runs', () => {
  const node = (name, op) => ({ name, op, input: ['x'], attr: typed('DT_DOUBLE') });
  const model = load(graphOf(source('x', 'DT_DOUBLE'), node('p', 'Softmax'), node('y', 'Exp')));
  assert.deepEqual(model.outputNodes, ['p', 'y']);
  assertClose(model.execute(tf.tensor([1]), 'y'), [Math.E], 1e-15);
  assert.throws(() => model.execute(tf.tensor([1]), 'p'), /Softmax: the node 'p' .*DT_DOUBLE/);
});

test('a model saves the graph that it read', async () => {
  const sum = { name: 'y', op: 'AddV2', input: ['x', 'x'], attr: typed('DT_UINT8') };
  const graph = graphOf(source('x', 'DT_UINT8'), sum);
  const before = structuredClone(graph);
  await load(graph).save({ save: async (saved) => assert.deepEqual(saved.modelTopology, before) });
});

test("a program's own ops stay, and are given doubles", () => {
  converter.registerOp('Erfc', ({ inputs: [x] }) => tf.neg(x));
  converter.registerOp('Third', ({ inputs: [x] }) => ag.div(x, 3));
  try {
    ag.registerGraphOps(converter);
    assertClose(execute('Erfc', [tf.scalar(2)]), [-2]);
    const third = { name: 'y', op: 'Third', input: ['x'], attr: typed('DT_DOUBLE') };
    assertClose(load(graphOf(source('x', 'DT_DOUBLE'), third)).execute(tf.scalar(1)), [1 / 3], 0);
  } finally {
    for (const op of ['Erfc', 'Third']) converter.deregisterOp(op);
    ag.registerGraphOps(converter);
  }
});

test('Multinomial with a seed draws anew at each run, and alike in each model', () => {
  const attr = { seed: { i: '5' } };
  const draw = { name: 'y', op: 'Multinomial', input: ['logits', 'count'], attr };
  const graph = graphOf(source('logits', 1), source('count', 3), draw);
  const [first, second] = [load(graph), load(graph)].map((model) =>
    [0, 1].map(() => model.execute([tf.zeros([1, 9]), ints(20)]).arraySync()),
  );
  assert.deepEqual(first, second);
  assert.notDeepEqual(first[0], first[1]);
});

nodeTest("the cpu backend gets TensorFlow's values where it needs no doubles", async (context) => {
  context.mock.method(console, 'warn', () => {});
  await tf.setBackend('cpu');
  tf.engine().startScope();
  try {
    for (const one of CASES.filter(({ anywhere }) => anywhere)) await check(one, async);
  } finally {
    tf.engine().endScope();
    await tf.setBackend('wasm');
  }
});
