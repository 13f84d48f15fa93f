// Graph ops against TensorFlow's own results, which fixtures/graph_ops.py records.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test as nodeTest } from 'node:test';
import '@tensorflow/tfjs-backend-cpu';
import { tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { execute, integers, modelOf, text } from './support/graphs.mjs';
import { checkGradients, realOf } from './support/slopes.mjs';

const CASES = JSON.parse(readFileSync(new URL('fixtures/graph_ops.json', import.meta.url)));
const ARRAYS = {
  bool: Uint8Array,
  int32: Int32Array,
  float32: Float32Array,
  complex64: Float32Array,
};

function unpack(packed) {
  const [dtype, shape, base64] = packed.split(' ');
  const values = new ARRAYS[dtype](Uint8Array.from(Buffer.from(base64, 'base64')).buffer);
  return { dtype, shape: JSON.parse(shape), values };
}

function tensorOf(packed) {
  const { dtype, shape, values } = unpack(packed);
  if (dtype !== 'complex64') return tf.tensor(values, shape, dtype);
  const plane = (part) =>
    tf.tensor(
      values.filter((_, i) => i % 2 === part),
      shape,
    );
  return tf.complex(plane(0), plane(1));
}

async function check({ name, op, attr, inputs, outputs }, method, options) {
  const attributes = JSON.parse(attr.replaceAll("'", '"'));
  const { model, feed } = modelOf(op, inputs.map(tensorOf), attributes, options);
  const before = tf.memory().numTensors;
  const results = [
    await model[method](
      feed,
      outputs.map((_, i) => `out:${i}`),
    ),
  ].flat();
  for (const [i, { dtype, shape, values }] of outputs.map(unpack).entries()) {
    assert.deepEqual([results[i].dtype, results[i].shape], [dtype, shape], name);
    assertClose(results[i], values, dtype === 'int32' ? 0 : 2e-6, name);
  }
  tf.dispose(results);
  assert.equal(tf.memory().numTensors, before, `${name} leaks`);
  model.dispose();
}

for (const op of new Set(CASES.map((one) => one.op))) {
  test(`${op} gives TensorFlow's values`, async (context) => {
    // executeAsync warns that these graphs do not need it.
    context.mock.method(console, 'warn', () => {});
    for (const one of CASES.filter((candidate) => candidate.op === op)) {
      await check(one, 'execute');
      await check(one, 'execute', { asWeights: true });
      await check(one, 'executeAsync');
    }
  });
}

const ints = (values) => tf.tensor(values, undefined, 'int32');
const WINDOW = { strides: integers(1, 1, 1, 1), padding: text('SAME') };
const fusing = (...names) => ({
  ...WINDOW,
  fused_ops: { list: { s: names.map((name) => text(name).s) } },
});

test('an NHWC convolution is one kernel, with its bias and activation', async () => {
  const [x, bias] = [realOf(1, 3, 3, 2), realOf(2)];
  const kernelsOf = async (...call) =>
    (await tf.profile(() => execute(...call))).kernels.map(({ name }) => name);
  const attr = fusing('BiasAdd', 'Relu');
  assert.deepEqual(await kernelsOf('Conv2D', [x, realOf(2, 2, 2, 2)], WINDOW), ['Conv2D']);
  assert.deepEqual(await kernelsOf('_FusedConv2D', [x, realOf(2, 2, 2, 2), bias], attr), [
    'FusedConv2D',
  ]);
  assert.deepEqual(
    await kernelsOf('FusedDepthwiseConv2dNative', [x, realOf(2, 2, 2, 1), bias], attr),
    ['FusedDepthwiseConv2D'],
  );
});

test('values that depend on the input are not read back', (context) => {
  const [x, value] = [realOf(2, 2), realOf()];
  const [lower, upper] = [ints(0), ints(-1)];
  const reads = context.mock.method(tf.backend(), 'readSync');
  execute('Fill', [ints([2]), value]);
  execute('PadV2', [
    x,
    ints([
      [1, 1],
      [0, 0],
    ]),
    value,
  ]);
  execute('ClipByValue', [x, value, value]);
  execute('OneHot', [lower, ints(2), value, value]);
  execute('MatrixBandPart', [x, lower, upper]);
  execute('MatrixDiagPartV3', [x, ints(0), value]);
  const read = reads.mock.calls.map((call) => call.arguments[0]);
  assert.ok(read.length > 0);
  assert.ok([x, value, lower, upper].every(({ dataId }) => !read.includes(dataId)));
});

test('gradients pass through replaced ops', () => {
  const channelsFirst = {
    ...fusing('BiasAdd'),
    data_format: text('NCHW'),
    strides: integers(1, 1, 2, 1),
  };
  const [x, bias] = [realOf(1, 4, 3, 2), realOf(2)];
  const single = { single: true };
  for (const filter of [realOf(2, 2, 4, 2), realOf(2, 2, 2, 2)]) {
    checkGradients(
      (...all) => execute('_FusedConv2D', all, channelsFirst),
      [x, filter, bias],
      single,
    );
  }
  checkGradients((a) => execute('MatrixBandPart', [a, ints(-1), ints(0)]), [x], single);
  const quantized = (a) => execute('FakeQuantWithMinMaxVars', [a, tf.scalar(0), tf.scalar(1)]);
  assertClose(tf.grad(quantized)(tf.tensor([-1, 0.3, 2])), [0, 1, 0]);
});

test('a dtype may be given by its number', () => {
  assertClose(execute('Cast', [ints([-1, 65537])], { DstT: { type: 17 } }), [65535, 1], 0);
});

test('RandomUniformInt draws between its inputs', () => {
  const drawn = execute('RandomUniformInt', [ints([500]), ints(-1), ints(2)]).dataSync();
  assert.deepEqual(new Set(drawn), new Set([-1, 0, 1]));
});

test('StaticRegexReplace keeps capitals, and reads RE2 replacements', () => {
  const attr = { pattern: text('(É)\\D'), rewrite: text('X\\11$\\0') };
  const replaced = execute('StaticRegexReplace', [tf.tensor(['Éa É1 éa'])], attr);
  assert.deepEqual(replaced.arraySync(), ['XÉ1$Éa É1 éa']);
});

test('a node that TensorFlow refuses is an error that names the op and the cause', () => {
  const [x, filter] = [realOf(1, 3, 3, 4), realOf(2, 2, 4, 2)];
  const [matrix, zero, unknown] = [realOf(2, 3), tf.scalar(0), ints(-1)];
  const explicit = {
    padding: text('EXPLICIT'),
    explicit_paddings: integers(1, 0, 0, 0, 0, 0, 0, 0),
  };
  const refused = [
    ['Conv2D', [x, filter], { ...WINDOW, strides: integers(1, 1, 1, 2) }, /strides \[1,1,1,2\]/],
    ['Conv2D', [x, filter], { ...WINDOW, ...explicit }, /explicit_paddings/],
    ['Conv2D', [x, realOf(2, 2, 3, 2)], WINDOW, /groups/],
    ['Conv2D', [x, realOf(2, 2, 2, 3)], WINDOW, /groups/],
    ['_FusedConv2D', [x, filter, realOf(2)], fusing('BiasAdd', 'Add', 'Relu'), /fused_ops/],
    ['AvgPool', [x], { ...WINDOW, ksize: integers(1, 1, 1, 2) }, /ksize/],
    ['MaxPool', [x], { ...WINDOW, ksize: integers(1, 2, 2, 2) }, /spans channels/],
    ['MatrixDiagPartV3', [matrix, ints(3), zero], {}, /2 x 3 matrix/],
    ['MatrixDiagPartV3', [matrix, ints([1, 0]), zero], {}, /k \[1,0\]/],
    ['MatrixDiagV3', [realOf(2), ints(0), ints(3), ints(3), zero], {}, /shape \[3\], not \[2\]/],
    ['MatrixDiagV3', [realOf(2), ints([0, 1]), unknown, unknown, zero], {}, /rank 2/],
    ['MatrixSetDiagV3', [matrix, realOf(3), ints(0)], {}, /shape \[2\], not \[3\]/],
    ['OneHot', [ints([0]), ints(2), zero, zero], { axis: { i: '2' } }, /axis 2/],
    ['Cast', [x], { DstT: { type: 'DT_BFLOAT16' } }, /DT_BFLOAT16/],
  ];
  for (const [op, inputs, attr, cause] of refused) {
    assert.throws(() => execute(op, inputs, attr), new RegExp(`${op}: .*${cause.source}`));
  }
});

nodeTest("the cpu backend gets TensorFlow's values too", async () => {
  await tf.setBackend('cpu');
  tf.engine().startScope();
  try {
    for (const one of CASES.filter(({ anywhere }) => anywhere)) {
      await check(one, 'execute');
      await check(one, 'execute', { asWeights: true });
    }
  } finally {
    tf.engine().endScope();
    await tf.setBackend('wasm');
  }
});
