import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { listOf, sizeOf } from './support/arrays.mjs';
import { tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import {
  array,
  external,
  fileOf,
  graph,
  int64s,
  node,
  rawOf,
  scalar,
} from './support/onnx_models.mjs';
import { assertCompiled, modelTest, RUNS } from './support/onnx_runtime.mjs';
import { seeded } from './support/random.mjs';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const random = seeded(3);
const floatsOf = (...shape) => array('float32', random.values(sizeOf(shape)), shape);
const heldBytes = () => tf.memory().numBytesInWasm;

/** The most that is held after any kernel of `work`, beyond what was held before. */
function peakOf(mock, work) {
  const [engine, before] = [tf.engine(), heldBytes()];
  const { runKernelFunc } = engine;
  let peak = before;
  const spy = mock.method(engine, 'runKernelFunc', (...args) => {
    const result = runKernelFunc.apply(engine, args);
    peak = Math.max(peak, heldBytes());
    return result;
  });
  work();
  spy.mock.restore();
  return peak - before;
}

modelTest('a model holds its weights once, however many programs it has', (load) => {
  const weights = {
    filter: floatsOf(64, 64, 5),
    turned: floatsOf(256, 64),
    w: floatsOf(2, 256, 256),
    r: floatsOf(2, 256, 64),
    last: floatsOf(200, 128),
  };
  const nodes = [
    node('Conv', 'x filter', 'a'),
    node('Transpose', 'a', 'b', { perm: [2, 0, 1] }),
    node('Transpose', 'turned', 'matrix'),
    node('MatMul', 'b matrix', 'c'),
    node('LSTM', 'c w r', 'd', { direction: 'bidirectional' }),
    node('Flatten', 'd', 'e'),
    node('Gemm', 'e last', 'y', { transB: 1 }),
  ];
  const bytes = Object.values(weights).reduce((sum, { shape }) => sum + 4 * sizeOf(shape), 0);
  const before = heldBytes();
  const model = load(
    fileOf(graph({ x: ['float32'] }, nodes, 'y', { ...weights, unused: floatsOf(9999) })),
  );
  const assertOnce = () =>
    assert(
      Math.abs((heldBytes() - before) / bytes - 1) < 0.03,
      `${heldBytes() - before} bytes for ${bytes}`,
    );
  assertOnce();
  for (const length of [5, 6, 7]) {
    for (let run = 0; run < RUNS; run++)
      tf.tidy(() => void model.run({ x: tf.ones([1, 64, length]) }));
    assertOnce();
  }
});

modelTest(
  '8-bit weights take a byte each, and are never all wide while loading',
  (load, { mock }) => {
    const bytesOf = (...shape) =>
      array(
        'int8',
        listOf(sizeOf(shape), () => random.integer(-128, 127)),
        shape,
      );
    const large = {
      table: bytesOf(500, 128),
      filter: bytesOf(128, 128, 3),
      grouped: bytesOf(128, 64, 5),
      depthwise: bytesOf(128, 1, 201),
      shared: bytesOf(128, 128),
      w: bytesOf(2, 128, 256),
      r: bytesOf(2, 64, 256),
      last: bytesOf(200, 128),
    };
    const layer = (op, x, weights, y, attributes) => [
      node('QuantizeLinear', `${x} scale zero`, `${y}Levels`),
      node('DequantizeLinear', `${y}Levels scale zero`, `${y}Input`),
      node('DequantizeLinear', `${weights} scale zero`, `${y}Weights`),
      node(op, `${y}Input ${y}Weights`, y, attributes),
    ];
    const nodes = [
      node('Gather', 'table x', 'rows'),
      node('DequantizeLinear', 'rows scale', 'embedded'),
      node('Transpose', 'embedded', 'a', { perm: [0, 2, 1] }),
      ...layer('Conv', 'a', 'filter', 'b', { pads: [1, 1] }),
      ...layer('Conv', 'b', 'grouped', 'c', { pads: [2, 2], group: 2 }),
      ...layer('Conv', 'c', 'depthwise', 'd', { pads: [100, 100], group: 128 }),
      node('Transpose', 'd', 'e', { perm: [2, 0, 1] }),
      ...layer('MatMul', 'e', 'shared', 'f'),
      node('com.microsoft.DynamicQuantizeMatMul', 'f shared scale zero', 'g'),
      node(
        'com.microsoft.DynamicQuantizeLSTM',
        ['g', 'w', 'r', '', '', '', '', '', 'scales', 'zeros', 'scales', 'zeros'],
        'h',
        { direction: 'bidirectional', hidden_size: 64 },
      ),
      node('Flatten', 'h', 'i'),
      ...layer('Gemm', 'i', 'last', 'y', { transB: 1 }),
    ];
    const small = {
      scale: scalar('float32', 0.01),
      zero: scalar('int8', 3),
      scales: array('float32', [0.01, 0.02]),
      zeros: array('int8', [0, 0]),
    };
    const file = fileOf(graph({ x: ['int32'] }, nodes, 'y', { ...large, ...small }));
    const count = Object.values(large).reduce((sum, { shape }) => sum + sizeOf(shape), 0);
    const before = heldBytes();
    let model;
    const peak = peakOf(mock, () => {
      model = load(file);
    });
    assert(peak < 1.3 * count, `${peak} bytes while loading ${count} weights`);
    for (const length of [5, 6]) {
      for (let run = 0; run < RUNS; run++)
        tf.tidy(() => void model.run({ x: tf.ones([1, length], 'int32') }));
      const held = heldBytes() - before;
      assert(held > count && held < 1.05 * count, `${held} bytes for ${count} weights`);
    }
    assertCompiled(model);
  },
);

modelTest('a model keeps no reference to the file or the external data', async (load) => {
  const loadAndOverwrite = () => {
    const branch = graph({}, [node('Mul', 'b inner', 'c')], 'c', { inner: floatsOf(100) });
    const nodes = [
      node('Constant', '', 'constant', { value: floatsOf(100) }),
      node('Sum', 'x w outside constant small', 'a'),
      node('Pad', 'a pads', 'b', { mode: 'edge' }),
      node('If', 'yes', 'y', { then_branch: branch, else_branch: branch }),
    ];
    const weights = {
      w: floatsOf(100),
      small: floatsOf(),
      pads: int64s(1, -1),
      yes: scalar('bool', 1),
      outside: external('float32', [100], { location: 'data' }),
    };
    const files = [fileOf(graph({ x: ['float32'] }, nodes, 'y', weights)), rawOf(floatsOf(100))];
    const [model, intact] = [files, structuredClone(files)].map(([file, data]) =>
      load(file, { externalData: { data } }),
    );
    for (const bytes of files) bytes.fill(255);
    return [model, intact, files.map(({ buffer }) => new WeakRef(buffer))];
  };
  const [model, intact, buffers] = loadAndOverwrite();
  await setImmediate();
  collectGarbage();
  assert.deepEqual(
    buffers.map((buffer) => buffer.deref()),
    [undefined, undefined],
  );
  assertClose(model.run({ x: 1 }).y, intact.run({ x: 1 }).y, 0);
});

const SIZE = 2 ** 14;
const LINKS = 60;

const chainFrom = (first) =>
  listOf(LINKS, (at) =>
    node(['Tanh', 'Identity', 'Gelu', 'Transpose'][at % 4], at ? `v${at}` : first, `v${at + 1}`),
  );

modelTest(
  'an uncompiled run frees its intermediates as it goes, in subgraphs too',
  (load, { mock }) => {
    const [last, x] = [`v${LINKS}`, tf.ones([128, 128])];
    const branch = graph({}, chainFrom('x'), last);
    const body = graph('round going carried', [node('Tanh', 'carried', 'next')], 'going next');
    for (const nodes of [
      chainFrom('x'),
      [node('If', 'yes', last, { then_branch: branch, else_branch: branch })],
      [node('Loop', 'count yes x', last, { body })],
    ]) {
      const model = load(
        fileOf(
          graph({ x: ['float32'] }, nodes, last, {
            yes: scalar('bool', 1),
            count: scalar('int64', LINKS),
          }),
        ),
      );
      const tensors = peakOf(mock, () => model.run({ x })) / (4 * SIZE);
      assert(tensors >= 1 && tensors < 8, `${tensors} tensors were held at once`);
    }
  },
);

modelTest('so does the folding of constants', (load, { mock }) => {
  const file = fileOf(graph({}, chainFrom('w'), `v${LINKS}`, { w: floatsOf(128, 128) }));
  const tensors = peakOf(mock, () => load(file)) / (4 * SIZE);
  assert(tensors >= 1 && tensors < 8, `${tensors} tensors were held at once`);
});
