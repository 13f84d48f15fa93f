// How a file describes a model: its weights, functions and subgraphs. Also what onnxruntime cannot judge.
import assert from 'node:assert/strict';
import { listOf, mapIndices, offsetOf, range, sizeOf, transposed } from './support/arrays.mjs';
import { ag } from './support/backend.mjs';
import { assertHolds, delimited, field, floats, latin1, varints } from './support/files.mjs';
import {
  array,
  codeOf,
  external,
  fileOf,
  graph,
  int64s,
  localFunction,
  node,
  rawOf,
  reference,
  scalar,
} from './support/onnx_models.mjs';
import {
  assertCompiled,
  assertRuns,
  mapValues,
  modelTest,
  RUNS,
  resultsOf,
} from './support/onnx_runtime.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(24);
const floatsOf = (...shape) => array('float32', random.values(sizeOf(shape)), shape);
const X = { x: ['float32', [2, 3]] };

async function assertLikeOnnxRuntime(load, file, draw = () => ({ x: floatsOf(2, 3) })) {
  const [runs, model] = [listOf(RUNS, draw), load(file)];
  assertRuns(model, runs, await resultsOf(file, runs));
  return model;
}

/** `expect` gives the output `y` for the input `x`. */
function assertGives(load, { op, shape, attributes, weights = {}, opset }, expect) {
  const nodes = [node(op, ['x', ...Object.keys(weights)], 'y', attributes)];
  const model = load(fileOf(graph({ x: ['float32', shape] }, nodes, 'y', weights), { opset }));
  const runs = listOf(RUNS, () => ({ x: floatsOf(...shape) }));
  assertRuns(
    model,
    runs,
    runs.map(({ x }) => ({ y: expect(x) })),
  );
}

const weightFile = (w) => fileOf(graph({}, [node('Identity', 'w', 'y')], 'y', { w }));

/** A few values are held as numbers, and many as a tensor. */
const repeated = (values, times) => listOf(times, () => values).flat();

modelTest('weights of each type, as raw data and in typed fields', (load) => {
  for (const [type, field, stored, dtype, values = stored] of [
    ['float32', 'floatData', [1.5, -0, NaN], 'float32'],
    ['float64', 'doubleData', [0.1, -Infinity], 'float64'],
    ['float16', 'int32Data', [0x3c00, 0xc100, 1, 0x7c00], 'float32', [1, -2.5, 2 ** -24, Infinity]],
    ['bfloat16', 'int32Data', [0x3f80, 0xc020], 'float32', [1, -2.5]],
    ['bool', 'int32Data', [1, 0], 'bool'],
    ['int8', 'int32Data', [-128, 127], 'int32'],
    ['uint8', 'int32Data', [255, 0], 'int32'],
    ['int16', 'int32Data', [-32768, 32767], 'int32'],
    ['uint16', 'int32Data', [65535, 0], 'int32'],
    ['int32', 'int32Data', [-(2 ** 31), 7], 'int32'],
    ['uint32', 'uint64Data', [2 ** 32 - 1, 7], 'float64'],
    ['int64', 'int64Data', [-5, 7], 'int32'],
    ['int64', 'int64Data', [-(2 ** 60), 7], 'float64'],
    ['uint64', 'uint64Data', [2 ** 63, 7], 'float64'],
  ]) {
    for (const count of [1, stored.length, 100]) {
      const [some, expected] = [stored, values].map((list) => repeated(list, 100).slice(0, count));
      const fields = { [field]: field.includes('64') ? some.map(BigInt) : some };
      for (const w of [array(type, some), { ...array(type, some), fields }])
        assertHolds(load(weightFile(w)).run({}).y, dtype, [count], expected);
    }
  }
});

modelTest('float_data may come in several pieces, or value by value', (load) => {
  const pieces = [delimited(4, floats(1, 2)), field(4, 5, floats(3)), delimited(4, floats(4))];
  const w = [
    field(1, 0, varints(4)),
    field(2, 0, varints(codeOf('float32'))),
    delimited(8, latin1('w')),
  ];
  // protobuf merges a second graph into the first.
  const more = delimited(7, delimited(5, ...w, ...pieces));
  const model = load(Buffer.concat([fileOf(graph({}, [], 'w')), more]));
  assertHolds(model.run({}).w, 'float32', [4], [1, 2, 3, 4]);
});

modelTest('raw and external data at any alignment, in any kind of buffer', (load) => {
  for (const w of [floatsOf(70), array('float64', [0.1]), int64s(3, -4), int64s(...range(70))]) {
    const [file, raw] = [weightFile(w), rawOf(w)];
    const dtype = w.type === 'int64' ? 'int32' : w.type;
    for (const offset of range(8)) {
      const shifted = (bytes) => Buffer.concat([Buffer.alloc(offset), bytes, Buffer.alloc(3)]);
      assertHolds(load(shifted(file).subarray(offset, -3)).run({}).y, dtype, w.shape, w.values);
      const length = offset % 2 ? { length: raw.length } : {};
      const outside = weightFile(external(w.type, w.shape, { location: 'a/b', offset, ...length }));
      const data = shifted(raw);
      for (const externalData of [
        { 'a/b': data },
        new Map([['a/b', Uint8Array.from(data).buffer]]),
      ])
        assertHolds(load(outside, { externalData }).run({}).y, dtype, w.shape, w.values);
    }
  }
});

modelTest('a model of float16 takes and gives float32', (load) => {
  const nodes = [node('MatMul', 'x w', 'p'), node('Cast', 'p', 'y', { to: codeOf('float16') })];
  const weights = { w: array('float16', [0x3c00, 0xc100], [2, 1]) };
  const model = load(fileOf(graph({ x: ['float16', [1, 2]] }, nodes, { y: ['float16'] }, weights)));
  assertHolds(model.run({ x: [[3, 2]] }).y, 'float32', [1, 1], [-2]);
});

modelTest('Constant takes each of its attributes', async (load) => {
  const values = {
    value: floatsOf(2, 2),
    value_float: 0.5,
    value_floats: Float32Array.of(1, 2),
    value_int: 3,
    value_ints: [4, 5],
  };
  const nodes = Object.entries(values).map(([name, value]) =>
    node('Constant', '', name, { [name]: value }),
  );
  await assertLikeOnnxRuntime(load, fileOf(graph({}, nodes, Object.keys(values))), () => ({}));
});

modelTest('nodes may be unsorted or unused, and weights may be listed as inputs', async (load) => {
  const nodes = [
    node('Add', 'b a', 'y'),
    node('Exp', 'y', 'unused'),
    node('Mul', 'a w', 'b'),
    node('Neg', 'x', 'a'),
  ];
  const file = fileOf(
    graph({ ...X, w: ['float32', [3]] }, nodes, 'y', { w: floatsOf(3), spare: floatsOf(9) }),
  );
  const model = await assertLikeOnnxRuntime(load, file);
  assert.deepEqual(
    model.inputs.map(({ name }) => name),
    ['x'],
  );
});

modelTest('one weight serves ops that lay it out differently', async (load) => {
  const nodes = [
    node('Conv', 'x w', 'a'),
    node('ConvTranspose', 'a w', 'b'),
    node('Add', 'w w', 'c'),
    node('Gemm', 'm m m', 'd', { transB: 1 }),
  ];
  const weights = { w: floatsOf(4, 3, 2), m: floatsOf(3, 3) };
  const file = fileOf(graph({ x: ['float32', [1, 3, 5]] }, nodes, 'b c d w', weights));
  await assertLikeOnnxRuntime(load, file, () => ({ x: floatsOf(1, 3, 5) }));
});

const FUNCTIONS = [
  localFunction(
    'Leak',
    'x',
    [node('LeakyRelu', 'x', 'y', { alpha: reference('slope', 'FLOAT') })],
    'y',
    { slope: 0.25 },
  ),
  localFunction(
    'Soft',
    'x',
    [node('Softmax', 'x', 'y', { axis: reference('along', 'INT') })],
    'y',
    {},
    ['along'],
  ),
  localFunction(
    'Block',
    'x low',
    [
      node('Constant', '', 'gain', { value_float: reference('gain', 'FLOAT') }),
      node('local.Leak', 'x', 'leaked', { slope: reference('gain', 'FLOAT') }),
      node('Mul', 'leaked gain', 'y'),
      node('Clip', 'y low', 'z'),
    ],
    'y z',
    { gain: 1.5 },
  ),
];

modelTest(
  'functions take attributes and defaults, optional inputs and outputs, and call each other',
  async (load) => {
    const nodes = [
      node('local.Leak', 'x', 'a'),
      node('local.Leak', 'x', 'b', { slope: 0.75 }),
      node('local.Soft', 'x', 'c'),
      node('local.Soft', 'x', 'd', { along: 0 }),
      node('local.Block', 'x', 'e f'),
      node('local.Block', 'x low', ['', 'y'], { gain: 2.5 }),
    ];
    const outputs = Object.fromEntries([...'abcdefy'].map((name) => [name, X.x]));
    const file = fileOf(graph(X, nodes, outputs, { low: scalar('float32', -0.1) }), {
      functions: FUNCTIONS,
    });
    assertCompiled(await assertLikeOnnxRuntime(load, file));
  },
);

const only = (op, inputs, output, attributes, weights) =>
  graph({}, [node(op, inputs, output, attributes)], { [output]: ['float32'] }, weights);

modelTest('an If in a Loop in a function reads the names of each level', async (load) => {
  const body = graph(
    { round: ['int64', []], going: ['bool', []], sum: X.x },
    [
      node('Identity', 'going', 'goesOn'),
      node('Less', 'round two', 'isEarly'),
      node('If', 'isEarly', 'next', {
        then_branch: only('Sum', 'sum turned own', 'early', {}, { own: floatsOf(3) }),
        else_branch: only('Elu', 'sum', 'late', { alpha: reference('alpha', 'FLOAT') }),
      }),
    ],
    { goesOn: ['bool', []], next: X.x },
    { two: scalar('int64', 2) },
  );
  const inner = [node('Neg', 'a', 'turned'), node('Loop', ['count', '', 'a'], 'b', { body })];
  const functions = [localFunction('Repeat', 'a count', inner, 'b', {}, ['alpha'])];
  const main = graph(
    X,
    [node('local.Repeat', 'x n', 'y', { alpha: 0.5 })],
    { y: X.x },
    { n: scalar('int64', 4) },
  );
  assertCompiled(await assertLikeOnnxRuntime(load, fileOf(main, { functions })));
});

modelTest('a Loop may run until its condition fails, and grow what it carries', async (load) => {
  const body = graph(
    { round: ['int64', []], going: ['bool', []], rows: ['float32', ['n', 3]] },
    [
      node('Concat', 'rows x', 'more', { axis: 0 }),
      node('Size', 'more', 'size'),
      node('Less', 'size most', 'goesOn'),
    ],
    { goesOn: ['bool', []], more: ['float32', ['m', 3]] },
  );
  const main = graph(
    { ...X, most: ['int64', []] },
    [node('Loop', ['', 'yes', 'x'], 'y', { body })],
    'y',
    { yes: scalar('bool', 1) },
  );
  await assertLikeOnnxRuntime(load, fileOf(main), (at) => ({
    x: floatsOf(2, 3),
    most: scalar('int64', 10 * at),
  }));
});

modelTest('a branch that is not taken may be at fault, also in a replay', async (load) => {
  const nodes = [
    node('Less', 'at three', 'isWithin'),
    node('If', 'isWithin', 'y', {
      then_branch: only('Gather', 'x at', 'picked', { axis: 1 }),
      else_branch: only('ReduceSum', 'x one', 'total', { keepdims: 0 }),
    }),
  ];
  const file = fileOf(
    graph({ ...X, at: ['int64', []] }, nodes, 'y', { three: scalar('int64', 3), one: int64s(1) }),
  );
  const runs = [0, 1, 2, 1, 7, 0].map((at) => ({ x: floatsOf(2, 3), at: scalar('int64', at) }));
  const [model, expected] = [load(file), await resultsOf(file, runs)];
  assertRuns(model, runs, expected);
  const compiled = { run: ag.compile((feeds) => model.run(feeds), { strict: true }) };
  assertRuns(compiled, runs, expected);
  compiled.run.dispose();
});

modelTest(
  'an op of one element keeps its rank, whichever of its operands are fed',
  async (load) => {
    const weights = { w: floatsOf(1, 1, 1), one: array('float32', [1]) };
    const main = graph(
      { x: ['float32', [1]] },
      [node('BatchNormalization', 'w x x x one', 'y')],
      'y',
      weights,
    );
    await assertLikeOnnxRuntime(load, fileOf(main), () => ({ x: floatsOf(1) }));
  },
);

// onnxruntime lacks the next cases or gets them wrong, so plain loops are their oracle.

const modulo = (a, b) => ((a % b) + b) % b;

const SOURCES = {
  wrap: modulo,
  edge: (at, length) => Math.min(Math.max(at, 0), length - 1),
  reflect(at, length) {
    const phase = modulo(at, Math.max(2 * length - 2, 1));
    return phase < length ? phase : 2 * length - 2 - phase;
  },
};

modelTest('Pad crops first, and repeats an axis as often as wide pads need', (load) => {
  for (const [mode, sourceOf] of repeated(Object.entries(SOURCES), 12)) {
    const shape = listOf(2, () => random.integer(1, 5));
    const pads = [...shape, ...shape].map((length) =>
      random.integer(length > 2 ? -1 : 0, random.pick([2, 12])),
    );
    const padded = shape.map((length, axis) => length + pads[axis] + pads[axis + 2]);
    const from = (at, axis) => {
      const [before, after] = [pads[axis], pads[axis + 2]];
      const kept = shape[axis] + Math.min(before, 0) + Math.min(after, 0);
      return sourceOf(at - Math.max(before, 0), kept) - Math.min(before, 0);
    };
    assertGives(
      load,
      { op: 'Pad', shape, attributes: { mode }, weights: { pads: int64s(...pads) } },
      (x) =>
        array(
          'float32',
          mapIndices(padded, (index) => x.values[offsetOf(shape, index.map(from))]),
          padded,
        ),
    );
  }
});

modelTest('SAME padding takes dilations, and strides that are longer than the window', (load) => {
  for (const auto_pad of repeated(['SAME_UPPER', 'SAME_LOWER'], 12)) {
    const [length, taps, stride, dilation] = [9, 3, 4, 3].map((most) => random.integer(1, most));
    const [count, w] = [Math.ceil(length / stride), floatsOf(1, 1, taps)];
    const total = Math.max((count - 1) * stride + (taps - 1) * dilation + 1 - length, 0);
    const before = (auto_pad === 'SAME_UPPER' ? Math.floor : Math.ceil)(total / 2);
    const attributes = { auto_pad, strides: [stride], dilations: [dilation] };
    assertGives(load, { op: 'Conv', shape: [1, 1, length], attributes, weights: { w } }, (x) => {
      const sumAt = (at) =>
        w.values.reduce(
          (sum, weight, tap) =>
            sum + weight * (x.values[at * stride + tap * dilation - before] ?? 0),
          0,
        );
      return array('float32', listOf(count, sumAt), [1, 1, count]);
    });
  }
});

modelTest(
  'a recurrent layer of layout 1 is one of layout 0, with the batch first',
  async (load) => {
    const permuted = (x, order) => {
      const { shape, re } = transposed({ dtype: 'float32', shape: x.shape, re: x.values }, order);
      return array('float32', re, shape);
    };
    for (const [op, gates] of Object.entries({ RNN: 1, GRU: 3, LSTM: 4 })) {
      const weights = {
        w: floatsOf(2, 4 * gates, 2),
        r: floatsOf(2, 4 * gates, 4),
        lengths: array('int32', [5, 1, 3]),
      };
      const [timeFirst, batchFirst] = [0, 1].map((layout) => {
        const layer = node(op, ['x', 'w', 'r', '', 'lengths', 'h'], 'y last', {
          layout,
          hidden_size: 4,
          direction: 'bidirectional',
        });
        return fileOf(graph({ x: ['float32'], h: ['float32'] }, [layer], 'y last', weights));
      });
      const runs = listOf(RUNS, () => ({ x: floatsOf(5, 3, 2), h: floatsOf(2, 3, 4) }));
      const turned = (arrays) =>
        mapValues(arrays, (x) => permuted(x, x.shape.length > 3 ? [2, 0, 1, 3] : [1, 0, 2]));
      assertRuns(
        load(batchFirst),
        runs.map(turned),
        (await resultsOf(timeFirst, runs)).map(turned),
      );
    }
  },
);

modelTest('a product of depth 0 is zeros', (load) => {
  const product = { op: 'MatMul', shape: [1, 2, 0], weights: { w: floatsOf(5, 0, 3) } };
  assertGives(load, product, () => array('float32', new Array(30).fill(0), [5, 2, 3]));
});

modelTest('Resize rounds an exact half as nearest_mode says', (load) => {
  for (const [nearest_mode, rounded] of Object.entries({
    round_prefer_ceil: Math.round,
    round_prefer_floor: (at) => Math.ceil(at - 0.5),
  })) {
    const attributes = { nearest_mode, coordinate_transformation_mode: 'asymmetric' };
    const weights = { roi: floatsOf(0), scales: floatsOf(0), sizes: int64s(8) };
    assertGives(load, { op: 'Resize', shape: [7], attributes, weights }, (x) =>
      array(
        'float32',
        listOf(8, (at) => x.values[rounded((7 * at) / 8)]),
      ),
    );
  }
});
