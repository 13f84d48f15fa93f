// Products with 8-bit weights: their sums against plain loops, and quantise-dequantise pairs.
import assert from 'node:assert/strict';
import { convolutionOf } from './onnx_cases/layers.mjs';
import { broadcastOffset, listOf, mapIndices, offsetOf, sizeOf, sumOf } from './support/arrays.mjs';
import { tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { array, fileOf, graph, node, scalar } from './support/onnx_models.mjs';
import { assertCompiled, assertRuns, modelTest, RUNS, resultsOf } from './support/onnx_runtime.mjs';
import { Sketch } from './support/onnx_sketch.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(11);
const BYTES = ['uint8', 'int8'];
const lowestOf = (type) => (type === 'int8' ? -128 : 0);

/** Half of them are extremes of the type. */
function bytesOf(type, shape) {
  const draw = () => random.pick([0, 255, random.integer(0, 255), random.integer(0, 255)]);
  return array(
    type,
    listOf(sizeOf(shape), () => lowestOf(type) + draw()),
    shape,
  );
}

const filled = (type, shape, value) => array(type, new Array(sizeOf(shape)).fill(value), shape);
const elementAt = ({ shape, values }, index) =>
  values[broadcastOffset(shape, index.slice(index.length - shape.length))];

/** With the weights and their zero points as constants, and then as feeds. */
function assertSums(load, op, [x, w, xZero, wZero], attributes, shape, sumAt) {
  const y = array('int32', mapIndices(shape, sumAt), shape);
  for (const [feeds, weights] of [
    [
      { x, xZero },
      { w, wZero },
    ],
    [{ x, xZero, w, wZero }, {}],
  ]) {
    const ports = Object.fromEntries(
      Object.entries(feeds).map(([name, { type }]) => [name, [type]]),
    );
    const nodes = [node(op, 'x w xZero wZero', 'y', attributes)];
    const model = load(fileOf(graph(ports, nodes, 'y', weights)));
    assertRuns(
      model,
      listOf(3, () => feeds),
      listOf(3, () => ({ y })),
    );
    assertCompiled(model);
  }
}

function assertProduct(load, operands, batch = []) {
  const [a, b, aZero, bZero] = operands;
  const [rows, depth] = a.shape.slice(-2);
  assertSums(load, 'MatMulInteger', operands, {}, [...batch, rows, b.shape.at(-1)], (index) => {
    const [matrix, row, column] = [index.slice(0, -2), ...index.slice(-2)];
    const [leftZero, rightZero] = [elementAt(aZero, [row]), elementAt(bZero, index)];
    const termAt = (k) =>
      (elementAt(a, [...matrix, row, k]) - leftZero) *
      (elementAt(b, [...matrix, k, column]) - rightZero);
    return sumOf(listOf(depth, termAt)) | 0;
  });
}

modelTest('MatMulInteger is exact at the edges of tiles and blocks', (load) => {
  // biome-ignore format: a table
  const sizes = [
    [1, 1, 1], [1, 67, 45], [2, 2, 8], [3, 7, 9], [4, 9, 7], [5, 16, 17], [8, 3, 264], [101, 5, 12],
    [9, 1025, 11], [9, 1539, 17], [1, 3100, 9], [8, 400, 41], [3, 0, 4], [0, 3, 4], [3, 4, 0],
    [4, 64, 64], [7, 173, 27], [98, 66, 70], [5, 67, 263], [4, 8192, 24], [4, 8194, 24],
  ];
  for (const [rows, depth, columns] of sizes) {
    for (const type of BYTES) {
      const leftType = random.pick(BYTES);
      assertProduct(load, [
        bytesOf(leftType, [rows, depth]),
        bytesOf(type, [depth, columns]),
        bytesOf(leftType, random.pick([[], [Math.max(rows, 1)]])),
        bytesOf(type, random.pick([[], [Math.max(columns, 1)]])),
      ]);
    }
  }
});

modelTest('MatMulInteger broadcasts batches, with zero points for each matrix', (load) => {
  for (const [left, right, batch] of [
    [[2, 3], [], [2, 3]],
    [[], [3], [3]],
    [[2, 1], [3], [2, 3]],
    [[3], [1, 1], [1, 3]],
  ]) {
    const [a, b] = [bytesOf('uint8', [...left, 5, 7]), bytesOf('int8', [...right, 7, 19])];
    assertProduct(load, [a, b, bytesOf('uint8', []), bytesOf('int8', [...right, 1, 19])], batch);
  }
});

modelTest('the largest terms are exact up to the end of int32, and then wrap around', (load) => {
  for (const depth of [33025, 33026]) {
    const [a, b] = [filled('uint8', [5, depth], 255), filled('int8', [depth, 2], -128)];
    assertProduct(load, [a, b, scalar('uint8', 0), array('int8', [127, -128])]);
  }
});

modelTest('ConvInteger is exact, and pads with the zero point', (load) => {
  // biome-ignore format: a table
  const cases = [
    // Groups, inputs and outputs of each, size, stride, dilation, padding.
    [1, 3, 9, 3, 2, 1, 1], [1, 1, 8, 2, 1, 2, 3], [1, 201, 5, 3, 1, 1, 1], [1, 6, 20, 1, 1, 1, 0],
    [3, 5, 16, 3, 1, 1, 1], [2, 2, 3, 2, 1, 40, 20], [9, 1, 2, 3, 1, 1, 1], [2, 1, 1, 17, 3, 1, 8],
  ];
  for (const [group, inputs, outputs, size, stride, dilation, pad] of cases) {
    const [type, channels] = [random.pick(BYTES), group * outputs];
    const x = bytesOf(type, [2, group * inputs, 5, 6]);
    const w = bytesOf(random.pick(BYTES), [channels, inputs, size, size]);
    const [xZero, wZero] = [bytesOf(type, []), bytesOf(w.type, [channels])];
    const lengths = [5, 6].map(
      (n) => Math.floor((n + 2 * pad - (size - 1) * dilation - 1) / stride) + 1,
    );
    const sumAt = ([image, channel, ...pixel]) =>
      sumOf(
        mapIndices(w.shape.slice(1), ([input, ...tap]) => {
          const [row, column] = pixel.map((at, axis) => at * stride + tap[axis] * dilation - pad);
          if (row < 0 || row >= 5 || column < 0 || column >= 6) return 0;
          const source = [image, Math.floor(channel / outputs) * inputs + input, row, column];
          const weight = w.values[offsetOf(w.shape, [channel, input, ...tap])];
          return (elementAt(x, source) - xZero.values[0]) * (weight - wZero.values[channel]);
        }),
      );
    const [strides, dilations] = [stride, dilation].map((n) => [n, n]);
    const attributes = { group, strides, dilations, pads: [pad, pad, pad, pad] };
    assertSums(
      load,
      'ConvInteger',
      [x, w, xZero, wZero],
      attributes,
      [2, channels, ...lengths],
      sumAt,
    );
  }
});

modelTest('a depthwise sum that float32 would round is exact', (load) => {
  const [x, w] = [filled('uint8', [1, 2, 259], 255), filled('uint8', [2, 1, 259], 255)];
  const zero = scalar('uint8', 0);
  assertSums(
    load,
    'ConvInteger',
    [x, w, zero, zero],
    { group: 2 },
    [1, 2, 1],
    () => 259 * 255 ** 2,
  );
});

/** Constant weights, with one scale or one for each slice along `axis`. */
function dequantizedWeights(g, shape, axis) {
  const [type, own] = [g.pick(BYTES), g.pick([[], [shape.at(axis)]])];
  const floats = (of, low, high) =>
    g.constant(
      'float32',
      listOf(sizeOf(of), () => g.real(low, high)),
      of,
    );
  const grid = [floats(own, 0.002, 0.004), g.constant(type, bytesOf(type, own).values, own)];
  if (g.chance(0.25)) {
    const levels = g.op('QuantizeLinear', [floats(shape, -0.3, 0.3), ...grid], { axis });
    return g.op('DequantizeLinear', [levels, ...grid], { axis });
  }
  const levels = g.constant(type, bytesOf(type, shape).values, shape);
  return g.op('DequantizeLinear', [levels, ...grid.slice(0, g.integer(1, 2))], { axis });
}

function dequantizedInput(g, shape) {
  const type = g.pick(BYTES);
  const grid = [
    g.constant('float32', [1 / 64], []),
    g.constant(type, bytesOf(type, []).values, []),
  ];
  return g.op('DequantizeLinear', [
    g.op('QuantizeLinear', [g.feed('float32', shape), ...grid]),
    ...grid,
  ]);
}

/** Each adds a product to a sketch, and says whether it is one of integers. */
const PAIRS = {
  Conv(g) {
    const [x, w, attributes] = convolutionOf(g);
    const inputs = [
      dequantizedInput(g, x),
      dequantizedWeights(g, w, 0),
      g.maybe(() => g.operand([w[0]])),
    ];
    return [g.op('Conv', inputs, attributes), attributes.group === 1 || w[1] > 1];
  },
  MatMul(g) {
    const [depth, columns, axis] = [g.integer(1, 20), g.integer(1, 20), g.pick([-1, -1, -2])];
    const x = dequantizedInput(g, [...g.pick([[], [3], [2, 5]]), depth]);
    const w = dequantizedWeights(g, [...g.pick([[], [2]]), depth, columns], axis);
    // A scale for each row of the weights cannot move out of the sums.
    return [g.op('MatMul', [x, w]), axis === -1];
  },
  Gemm(g) {
    const [[rows, depth, columns], transA, transB] = [
      listOf(3, () => g.integer(1, 20)),
      g.flag(),
      g.flag(),
    ];
    const x = dequantizedInput(g, transA ? [depth, rows] : [rows, depth]);
    const w = dequantizedWeights(g, transB ? [columns, depth] : [depth, columns], 1 - transB);
    const attributes = { transA, transB, alpha: g.real(0.5, 1), beta: g.real(0.5, 1) };
    return [g.op('Gemm', [x, w, g.maybe(() => g.operand([columns]))], attributes), true];
  },
};

for (const [op, build] of Object.entries(PAIRS)) {
  modelTest(`${op} of dequantised operands multiplies their integers`, async (load) => {
    for (let seed = 0; seed < 25; seed++) {
      const sketch = new Sketch(seed);
      const [output, isOfIntegers] = build(sketch);
      sketch.outputs = [output];
      const [{ file }, runs] = [sketch, listOf(RUNS, sketch.drawFeeds)];
      const model = load(file);
      assertRuns(model, runs, await resultsOf(file, runs), { tolerance: 1e-4 });
      if (isOfIntegers) assert.match(model.explain(), /byteConv/, `${sketch}`);
    }
  });
}

const GRID = { scale: scalar('float32', 0.125), zero: scalar('uint8', 0) };
const dequantizedProduct = (x) => [
  node('DequantizeLinear', `${x} scale zero`, 'a'),
  node('DequantizeLinear', 'w scale zero', 'b'),
  node('MatMul', 'a b', 'y'),
];

modelTest('a dequantised product that could overflow int32 stays in float', (load) => {
  const depth = 40000;
  const weights = { ...GRID, w: filled('uint8', [depth, 1], 255) };
  const model = load(fileOf(graph({ x: ['uint8'] }, dequantizedProduct('x'), 'y', weights)));
  const y = array('float32', [depth * (255 / 8) ** 2], [1, 1]);
  assertRuns(model, [{ x: filled('uint8', [1, depth], 255) }], [{ y }], { tolerance: 1e-4 });
});

modelTest('a gradient passes around an integer product, and through its scales', (load) => {
  const weights = { ...GRID, w: filled('uint8', [4, 4], 2) };
  const slopeOf = (nodes, output) => {
    const model = load(fileOf(graph({ x: ['float32'] }, nodes, output, weights)));
    return tf.grad((x) => model.run({ x })[output])(tf.tensor([[0, 51, 102, 255]]));
  };
  const rounded = [node('QuantizeLinear', 'x scale zero', 'q'), ...dequantizedProduct('q')];
  assertClose(slopeOf(rounded, 'y'), tf.zeros([1, 4]), 0);
  assertClose(slopeOf([...rounded, node('Add', 'x y', 'z')], 'z'), tf.ones([1, 4]), 0);
  // The four results are 408 levels × 2 × 0.125 each, and a level is the largest input over 255.
  const dynamic = [node('com.microsoft.DynamicQuantizeMatMul', 'x w scale', 'y')];
  assertClose(tf.slice(slopeOf(dynamic, 'y'), [0, 1]), tf.tensor([[0, 0, 408 / 255]]), 1e-6);
});

modelTest('8-bit constants serve other operators as well as products', async (load) => {
  const nodes = [
    node('MatMulInteger', 'x w', 'product'),
    node('Gather', 'table picks', 'rows'),
    node('Gather', 'table first', 'row', { axis: 1 }),
    node('Transpose', 'table', 'turned'),
    node('MatMulInteger', 'x turned', 'tied'),
    node('Split', 'table', 'top bottom', { num_outputs: 2 }),
    node('Max', 'x w', 'larger'),
  ];
  const weights = {
    w: bytesOf('uint8', [12, 12]),
    table: bytesOf('int8', [20, 12]),
    first: scalar('int32', 1),
  };
  const ports = { x: ['uint8'], picks: ['int32'] };
  const file = fileOf(graph(ports, nodes, 'product rows row tied bottom larger', weights));
  const runs = listOf(RUNS, () => ({
    x: bytesOf('uint8', [1, 12]),
    picks: array('int32', [19, -20, 3]),
  }));
  assertRuns(load(file), runs, await resultsOf(file, runs));
});
