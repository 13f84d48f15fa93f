// Each result of a convolution must depend only on its own terms, whatever lies beside them.
import assert from 'node:assert/strict';
import { listOf, sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { convolvePlainly, outputShapeOf } from './support/convolution.mjs';
import { seeded } from './support/random.mjs';

/** Returns the largest error, relative to each result's own sum of magnitudes. */
function worstError(actual, { sums, magnitudes }, label) {
  let worst = 0;
  for (const [i, value] of actual.dataSync().entries()) {
    if (Number.isFinite(sums[i]) && magnitudes[i] > 0) {
      worst = Math.max(worst, Math.abs(value - sums[i]) / magnitudes[i]);
    } else if (value !== sums[i] && !Object.is(value, sums[i])) {
      assert.fail(`${label}: value ${i} is ${value}, not ${sums[i]}`);
    }
  }
  return worst;
}

const WINOGRAD_LAYERS = [
  { input: [1, 8, 8, 16], filter: [3, 3, 16, 16], pad: 'same' },
  { input: [2, 9, 11, 13], filter: [3, 3, 13, 14], pad: 'valid' },
  { input: [1, 8, 8, 96], filter: [3, 3, 96, 12], pad: 'same' },
  { input: [1, 4, 4, 33], filter: [3, 3, 33, 32], pad: 'same' },
  { input: [1, 9, 17, 7], filter: [5, 5, 7, 9], pad: 'same' },
  { input: [1, 10, 28, 3], filter: [3, 11, 3, 8], pad: 'valid' },
  { input: [1, 8, 17, 24], filter: [5, 5, 24, 25], pad: 'same' },
  { input: [1, 10, 37, 9], filter: [3, 22, 9, 10], pad: 'valid' },
  { input: [1, 1, 131, 41], filter: [1, 3, 41, 50], pad: 'same' },
];

/** Kinds of input and of filter. Each is `(layer) => (offset) => value`. */
function patternsOf(random) {
  const noise = () => 2 * random.unit() - 1;
  const huge = () => 10 ** random.pick([1, 2, 2.5, 3, 4, 6, 8, 15]);
  const withOutliers = (share, usual) => () => {
    const outlier = huge();
    return () => (random.unit() < share ? outlier : usual());
  };
  const sparse = (share) => () => () => (random.unit() < share ? noise() : 0);
  const shared = {
    noise: () => noise,
    graded: () => () => noise() * 10 ** (6 * noise()),
    'a few huge': withOutliers(0.002, noise),
  };
  return {
    inputs: {
      ...shared,
      rectified: sparse(0.3),
      'nearly all zero': sparse(0.005),
      'flat with spikes': withOutliers(0.002, () => 0.125),
      'huge pixels'({ input }) {
        const outlier = huge();
        return (i) => (Math.floor(i / input.at(-1)) % 37 === 27 ? outlier : 1) * random.unit();
      },
      'not finite': () => () =>
        random.unit() < 0.001 ? random.pick([Infinity, -Infinity, Number.NaN]) : noise(),
    },
    filters: {
      ...shared,
      pruned: sparse(0.3),
      'nearly all zero': sparse(0.04),
      'one tap missing'({ filter }) {
        const missing = random.integer(0, filter[0] * filter[1] - 1);
        return (i) => (Math.floor(i / filter[2] / filter[3]) === missing ? 0 : random.unit());
      },
      'one tap huge'({ filter }) {
        const [tap, outlier] = [random.integer(0, filter[0] * filter[1] - 1), huge()];
        return (i) => (Math.floor(i / filter[2] / filter[3]) === tap ? outlier : 1) * noise();
      },
    },
  };
}

const drawn = (shape, value) => Float32Array.from(listOf(sizeOf(shape), value));

test("Winograd's error is small beside each result's own terms", (context) => {
  const { inputs, filters } = patternsOf(seeded(1));
  let worst = 0;
  for (const layer of WINOGRAD_LAYERS) {
    for (const [inputName, inputOf] of Object.entries(inputs)) {
      for (const [filterName, filterOf] of Object.entries(filters)) {
        const [x, w] = [drawn(layer.input, inputOf(layer)), drawn(layer.filter, filterOf(layer))];
        const y = tf.conv2d(tf.tensor(x, layer.input), tf.tensor(w, layer.filter), 1, layer.pad);
        const label = `${inputName} input, ${filterName} filter of [${layer.filter}]`;
        const error = worstError(y, convolvePlainly(layer, { x, w }), label);
        assert(error < 3e-5, `${label}: the error is ${error}`);
        worst = Math.max(worst, error);
      }
    }
  }
  context.diagnostic(`the largest error is ${worst.toExponential(1)}`);
});

test('an identity filter changes no pixel', () => {
  const random = seeded(2);
  for (const side of [3, 5]) {
    const shape = [1, 9, 17, 16];
    const x = drawn(shape, (i) => (i === 27 * 16 ? 1e8 : random.unit()));
    const margin = [(side - 1) / 2, (side - 1) / 2];
    const filter = tf.pad(tf.reshape(tf.eye(16), [1, 1, 16, 16]), [margin, margin, [0, 0], [0, 0]]);
    assert.deepEqual(tf.conv2d(tf.tensor(x, shape), filter, 1, 'same').dataSync(), x);
  }
});

test("Winograd's method does not overflow where the plain sum does not", () => {
  for (const layer of WINOGRAD_LAYERS) {
    const [x, w] = [drawn(layer.input, () => 3e38), drawn(layer.filter, () => 1e-6)];
    const y = tf.conv2d(tf.tensor(x, layer.input), tf.tensor(w, layer.filter), 1, layer.pad);
    assertClose(y, convolvePlainly(layer, { x, w }).sums, 1e-5);
  }
});

/** The names of the kernels for the input's gradient and the filter's. */
function gradientKernelsOf({ input, isDepthwise }) {
  if (isDepthwise)
    return ['DepthwiseConv2dNativeBackpropInput', 'DepthwiseConv2dNativeBackpropFilter'];
  return input.length === 5
    ? ['Conv3DBackpropInputV2', 'Conv3DBackpropFilterV2']
    : ['Conv2DBackpropInput', 'Conv2DBackpropFilter'];
}

function randomLayer({ pick, integer }) {
  const axes = pick([2, 2, 3]);
  const isDepthwise = axes === 2 && pick([false, true]);
  const channels = pick(axes === 2 ? [1, 2, 5, 12] : [1, 3]);
  return {
    input: [integer(1, 2), ...listOf(axes, () => integer(5, axes === 2 ? 11 : 6)), channels],
    filter: [...listOf(axes, () => integer(1, 3)), channels, isDepthwise ? pick([1, 2]) : channels],
    stride: pick([1, 1, 2, 3]),
    dilation: pick([1, 1, 2]),
    pad: pick(['same', 'valid']),
    isDepthwise,
  };
}

test('a value that is not finite spoils only the gradients that it touches', () => {
  const random = seeded(3);
  for (let trial = 0; trial < 300; trial++) {
    const layer = randomLayer(random);
    const shapes = { x: layer.input, w: layer.filter, y: outputShapeOf(layer) };
    const [x, w, y] = Object.values(shapes).map((shape) => random.values(sizeOf(shape)));
    for (const values of listOf(2, () => random.pick([x, w, y])))
      values[random.integer(0, values.length - 1)] = random.pick([Infinity, -Infinity, Number.NaN]);
    const tensors = {
      x: tf.tensor(x, shapes.x),
      filter: tf.tensor(w, shapes.w),
      dy: tf.tensor(y, shapes.y),
    };
    const attributes = {
      strides: layer.stride,
      dilations: layer.dilation,
      pad: layer.pad,
      inputShape: layer.input,
      filterShape: layer.filter,
    };
    const label = JSON.stringify(layer);
    const check = (kernel, operands) => {
      const result = tf.engine().runKernel(kernel, tensors, attributes);
      assert(worstError(result, convolvePlainly(layer, operands), label) < 1e-5, label);
    };
    const [toInput, toFilter] = gradientKernelsOf(layer);
    check(toInput, { w, y });
    check(toFilter, { x, y });
    if (layer.isDepthwise) check('DepthwiseConv2dNative', { x, w });
  }
});

test('an infinite weight of a transposed convolution reaches only its own outputs', () => {
  const filter = tf.tensor([Infinity, 1], [1, 2, 1, 1]);
  const y = tf.conv2dTranspose(tf.ones([1, 1, 2, 1]), filter, [1, 1, 3, 1], 1, 'valid');
  assertClose(y, [Infinity, Infinity, 1]);
});

/** Calls `check(kernel, tensors, attributes, expected)` for a layer and for its two gradients. */
function forEachKernel(layer, { x, w, y }, check) {
  const attributes = {
    strides: layer.stride ?? 1,
    dilations: layer.dilation ?? 1,
    pad: layer.pad,
    inputShape: layer.input,
    filterShape: layer.filter,
  };
  const input = tf.tensor(x, layer.input);
  const filter = tf.tensor(w, layer.filter);
  const dy = tf.tensor(y, outputShapeOf(layer));
  const forward = layer.isDepthwise
    ? 'DepthwiseConv2dNative'
    : layer.input.length === 5
      ? 'Conv3D'
      : 'Conv2D';
  const [toInput, toFilter] = gradientKernelsOf(layer);
  check(forward, { x: input, filter }, attributes, convolvePlainly(layer, { x, w }));
  check(toInput, { dy, filter }, attributes, convolvePlainly(layer, { w, y }));
  check(toFilter, { x: input, dy }, attributes, convolvePlainly(layer, { x, y }));
}

function randomOperands(layer, random) {
  const shapes = [layer.input, layer.filter, outputShapeOf(layer)];
  const [x, w, y] = shapes.map((shape) => random.values(sizeOf(shape)));
  return { x, w, y };
}

/** Replays a kernel on its tensors, with only the first `varying` of them as arguments. */
function assertReplaysAlike(kernel, tensors, attributes, varying) {
  const call = (given) => tf.engine().runKernel(kernel, { ...tensors, ...given }, attributes);
  const given = Object.fromEntries(Object.entries(tensors).slice(0, varying));
  const f = ag.compile(call, { strict: true });
  const expected = call({}).dataSync();
  for (let run = 0; run < 3; run++) assert.deepEqual(f(given).dataSync(), expected, kernel);
  assert.doesNotMatch(f.explain(), /opaque/, kernel);
  f.dispose();
}

/** Holds a layer and its gradients to plain loops, with one value of `x` and of `y` not finite. */
function assertMatchesPlainLoops(layer, random) {
  const operands = randomOperands(layer, random);
  for (const values of [operands.x, operands.y])
    values[random.integer(0, values.length - 1)] = random.pick([Infinity, Number.NaN]);
  forEachKernel(layer, operands, (kernel, tensors, attributes, expected) => {
    const label = `${kernel} of ${JSON.stringify(layer)}`;
    const result = tf.engine().runKernel(kernel, tensors, attributes);
    assert(worstError(result, expected, label) < 1e-5, label);
    assertReplaysAlike(kernel, tensors, attributes, 1);
  });
}

test('a filter of any width can be split along the rows', () => {
  const random = seeded(8);
  const { integer, pick } = random;
  for (let taps = 2; taps <= 13; taps++) {
    const [inputs, outputs] = [integer(41, 44), integer(45, 48)];
    const [stride, pad] = [taps <= 4 ? pick([1, 2, 3]) : 1, pick(['same', 'valid'])];
    const signal = [integer(1, 2), stride * integer(141, 215), inputs];
    const filter = [stride * taps, inputs, outputs];
    assertMatchesPlainLoops({ input: signal, filter, stride, pad }, random);
    const image = [1, integer(8, 9), integer(16, 23), 25];
    assertMatchesPlainLoops(
      { input: image, filter: [pick([3, 5, 7]), taps, 25, 27], pad: 'same' },
      random,
    );
  }
});

test('a convolution with few channels matches plain loops at any width', () => {
  const random = seeded(9);
  const { integer, pick } = random;
  for (let trial = 0; trial < 60; trial++) {
    const inputs = pick([1, 1, 1, 3, 4, 9, 22]);
    const layer = {
      input: [integer(1, 2), integer(5, 7), integer(13, 50), inputs],
      filter: [integer(1, 3), integer(1, 7), inputs, pick([1, 1, 2])],
      dilation: pick([1, 1, 2]),
      pad: pick(['same', 'valid']),
    };
    assertMatchesPlainLoops(layer, random);
  }
});

test('a depthwise filter of any width matches plain loops', () => {
  const random = seeded(10);
  const { integer, pick } = random;
  for (let trial = 0; trial < 80; trial++) {
    const channels = pick([1, 3, 4, 10]);
    const layer = {
      input: [1, integer(1, 9), integer(1, 40), channels],
      filter: [integer(1, 7), integer(3, 17), channels, 1],
      stride: pick([1, 2]),
      pad: 'same',
      isDepthwise: true,
    };
    assertMatchesPlainLoops(layer, random);
  }
});

test('a transposed convolution whose stride divides its filter matches plain loops', () => {
  const random = seeded(11);
  const { integer, pick } = random;
  for (let trial = 0; trial < 40; trial++) {
    const [stride, channels] = [integer(2, 4), pick([1, 3, 8])];
    const layer = {
      input: [integer(1, 2), integer(4, 6), integer(12, 150), channels],
      filter: [integer(1, 4), stride * integer(1, 3), channels, 5],
      stride,
      pad: pick(['same', 'valid']),
    };
    assertMatchesPlainLoops(layer, random);
  }
});

test('a row times a transposed matrix takes nothing from a neighbouring column', () => {
  const random = seeded(12);
  for (const depth of [1, 3, 4, 7, 8, 13, 96, 1029, 2050]) {
    const columns = random.integer(16, 200);
    const [x, w] = [depth, columns * depth].map((size) => random.values(size));
    w[random.integer(1, columns - 1) * depth] = Number.NaN;
    const expected = listOf(columns, (column) =>
      x.reduce((sum, value, k) => sum + value * w[column * depth + k], 0),
    );
    const y = tf.matMul(tf.tensor(x, [1, depth]), tf.tensor(w, [columns, depth]), false, true);
    assertClose(y, expected, 1e-4);
  }
});

test('a grouped convolution and its gradients keep the groups apart', () => {
  const random = seeded(4);
  for (let trial = 0; trial < 60; trial++) {
    const { input, filter, ...rest } = randomLayer(random);
    const [groups, inputs, outputs] = [
      random.integer(2, 3),
      ...listOf(2, () => random.pick([1, 2, 12])),
    ];
    const layer = {
      ...rest,
      isDepthwise: false,
      input: [...input.slice(0, -1), groups * inputs],
      filter: [...filter.slice(0, -2), inputs, groups * outputs],
    };
    const label = JSON.stringify(layer);
    forEachKernel(layer, randomOperands(layer, random), (kernel, tensors, attributes, expected) => {
      const result = tf.engine().runKernel(kernel, tensors, attributes);
      assert(worstError(result, expected, label) < 1e-5, `${kernel} of ${label}`);
      assertReplaysAlike(kernel, tensors, attributes, 1 + (trial % 2));
    });
  }
});

test('a grouped convolution takes channels first, a bias and an activation', () => {
  const random = seeded(5);
  for (const inputs of [1, 2]) {
    const layer = { input: [1, 4, 5, 3 * inputs], filter: [2, 2, inputs, 6], pad: 'same' };
    const { x, w } = randomOperands(layer, random);
    const bias = random.values(6);
    const y = tf.engine().runKernel(
      'FusedConv2D',
      {
        x: tf.transpose(tf.tensor(x, layer.input), [0, 3, 1, 2]),
        filter: tf.tensor(w, layer.filter),
        bias: tf.tensor(bias),
      },
      { strides: 1, pad: 'same', dataFormat: 'NCHW', activation: 'relu' },
    );
    const expected = convolvePlainly(layer, { x, w }).sums.map((sum, i) =>
      Math.max(sum + bias[i % 6], 0),
    );
    assertClose(tf.transpose(y, [0, 2, 3, 1]), expected, 1e-5);
  }
});

test('groups must divide the channels of the input and of the output', () => {
  const convolve = (filter) => () =>
    tf
      .engine()
      .runKernel(
        'Conv2D',
        { x: tf.ones([1, 2, 2, 6]), filter: tf.ones(filter) },
        { strides: 1, pad: 'same' },
      );
  assert.throws(convolve([1, 1, 4, 4]), /does not suit an input/);
  assert.throws(convolve([1, 1, 2, 4]), /3 groups must divide its output channels/);
});

test('a replay has the bits of the call, whether or not its values are finite', () => {
  const random = seeded(6);
  const layers = [...WINOGRAD_LAYERS, ...WINOGRAD_LAYERS, ...listOf(40, () => randomLayer(random))];
  for (const [trial, layer] of layers.entries()) {
    const operands = randomOperands(layer, random);
    for (const values of trial % 3 === 0 ? [] : Object.values(operands))
      values[random.integer(0, values.length - 1)] = random.pick([Infinity, -Infinity]);
    forEachKernel(layer, operands, (kernel, tensors, attributes) => {
      for (const varying of [1, 2]) assertReplaysAlike(kernel, tensors, attributes, varying);
    });
  }
});

test("the plain sums that replace Winograd's get the bias and the activation", () => {
  const random = seeded(7);
  for (const layer of WINOGRAD_LAYERS) {
    const x = drawn(layer.input, () => 1e30 * random.unit());
    const { w } = randomOperands(layer, random);
    const bias = drawn(layer.filter.slice(-1), () => 1e30 * random.unit());
    const y = tf.fused.conv2d({
      x: tf.tensor(x.fill(Number.NaN, 0, x.length / 3), layer.input),
      filter: tf.tensor(w, layer.filter),
      strides: 1,
      pad: layer.pad,
      bias: tf.tensor(bias),
      activation: 'leakyrelu',
      leakyreluAlpha: 0.5,
    });
    const { sums, magnitudes } = convolvePlainly(layer, { x, w });
    const finished = sums
      .map((sum, i) => sum + bias[i % bias.length])
      .map((sum) => (sum < 0 ? sum / 2 : sum));
    assert(worstError(y, { sums: finished, magnitudes }, `[${layer.filter}]`) < 1e-5);
  }
});
