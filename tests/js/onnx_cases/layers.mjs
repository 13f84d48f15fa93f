import { listOf } from '../support/arrays.mjs';
import { each } from './elementwise.mjs';

/** The attributes of a sliding window, and the spatial lengths of an input that it fits. */
export function windowOf(g) {
  const count = g.pick([1, 2, 2, 3]);
  const auto_pad = g.pick(['NOTSET', 'NOTSET', 'NOTSET', 'VALID', 'SAME_UPPER', 'SAME_LOWER']);
  const kernel_shape = listOf(count, () => g.integer(1, 3));
  // onnxruntime has no dilation with SAME, and crops where a stride is longer than the window.
  const isSame = auto_pad.startsWith('SAME');
  const dilations = isSame ? undefined : g.maybe(() => listOf(count, () => g.integer(1, 2)));
  const strides = g.maybe(() => kernel_shape.map((taps) => g.integer(1, isSame ? taps : 3)));
  const pads =
    auto_pad === 'NOTSET'
      ? [...kernel_shape, ...kernel_shape].map((taps) => g.integer(0, taps - 1))
      : undefined;
  const lengths = kernel_shape.map(
    (taps, at) => (taps - 1) * (dilations?.[at] ?? 1) + g.integer(1, 4),
  );
  return [{ auto_pad, kernel_shape, dilations, strides, pads }, lengths];
}

/** The shapes of the input and the filter, and the attributes. */
export function convolutionOf(g) {
  const [window, lengths] = windowOf(g);
  const [group, inputs, outputs] = [g.pick([1, 1, 2, 3]), g.pick([1, 2, 5]), g.pick([1, 2, 8])];
  const pads = g.chance(0.2) ? window.pads?.map(() => g.integer(0, 4)) : window.pads;
  return [
    [g.integer(1, 2), group * inputs, ...lengths],
    [group * outputs, inputs, ...window.kernel_shape],
    { ...window, pads, group, kernel_shape: g.maybe(() => window.kernel_shape) },
  ];
}

function convolution(g, op, fused) {
  const [x, w, attributes] = convolutionOf(g);
  const inputs = [g.operand(x), g.within(w, -1, 1), g.maybe(() => g.operand([w[0]]))];
  return g.op(op, inputs, { ...attributes, ...fused });
}

function transposedConvolution(g, op) {
  const [window, lengths] = windowOf(g);
  const { kernel_shape, strides, dilations, auto_pad } = window;
  const [group, inputs, outputs] = [g.pick([1, 1, 2, 3]), g.integer(1, 3), g.integer(1, 3)];
  const x = g.operand([g.integer(1, 2), group * inputs, ...lengths]);
  const w = g.within([group * inputs, outputs, ...kernel_shape], -1, 1);
  const fullLengths = lengths.map(
    (n, at) => (n - 1) * (strides?.[at] ?? 1) + (kernel_shape[at] - 1) * (dilations?.[at] ?? 1) + 1,
  );
  const ending =
    auto_pad !== 'VALID' && g.chance(0.3)
      ? { pads: undefined, output_shape: fullLengths.map((n) => Math.max(n - g.integer(0, 3), 1)) }
      : {
          output_padding: auto_pad.startsWith('SAME')
            ? undefined
            : strides?.map((n) => g.integer(0, n - 1)),
        };
  return g.op(op, [x, w, g.maybe(() => g.operand([group * outputs]))], {
    ...window,
    group,
    ...ending,
  });
}

function pool(g, op) {
  const [window, lengths] = windowOf(g);
  const type = op === 'MaxPool' ? g.pick(['float32', 'float32', 'uint8']) : 'float32';
  return g.op(op, [g.operand([...g.filledShape(2, 2), ...lengths], type)], {
    ...window,
    ceil_mode: window.pads && g.flag(),
    count_include_pad: op === 'AveragePool' ? g.flag() : undefined,
  });
}

function gemm(g, op, fused) {
  const [[m, k, n], transA, transB] = [g.filledShape(3, 3), g.flag(), g.flag()];
  const inputs = [
    transA ? [k, m] : [m, k],
    transB ? [n, k] : [k, n],
    g.maybe(() => g.broadcastable([m, n])),
  ];
  const [alpha, beta] = listOf(2, () => g.maybe(() => g.real(-2, 2)));
  return g.op(
    op,
    inputs.map((shape) => shape && g.operand(shape)),
    { transA, transB, alpha, beta, ...fused },
  );
}

const GATES = { RNN: 1, GRU: 3, LSTM: 4 };
const ACTIVATION_COUNTS = { RNN: 1, GRU: 2, LSTM: 3 };

/** onnxruntime has no `layout` of 1, so a test of its own covers that. */
function recurrent(g, op) {
  g.opset(7, 14, 22);
  const direction = g.pick(['forward', 'reverse', 'bidirectional']);
  const [[times, batch, depth, units], count] = [
    g.filledShape(4),
    direction === 'bidirectional' ? 2 : 1,
  ];
  const width = GATES[op] * units;
  const weights = (...shape) => g.within([count, ...shape], -0.7, 0.7);
  const optional = (...shape) => g.maybe(() => weights(...shape));
  const lengths = g.maybe(() => g.operand([batch], 'int32', () => g.integer(1, times)));
  const inputs = [g.operand([times, batch, depth]), weights(width, depth), weights(width, units)];
  inputs.push(optional(2 * width), lengths, optional(batch, units));
  if (op === 'LSTM') inputs.push(optional(batch, units), optional(3 * units));
  const named = count * ACTIVATION_COUNTS[op];
  const activations = g.pick([
    {},
    { activations: listOf(named, () => g.pick(['Sigmoid', 'Tanh', 'Softsign'])) },
    {
      activations: listOf(named, () => g.pick(['HardSigmoid', 'ScaledTanh'])),
      activation_alpha: Float32Array.from(listOf(named, () => g.real(0.2, 1))),
      activation_beta: Float32Array.from(listOf(named, () => g.real(0.2, 1))),
    },
  ]);
  const attributes = {
    direction,
    hidden_size: units,
    clip: g.maybe(() => g.real(0.3, 1)),
    linear_before_reset: op === 'GRU' ? g.flag() : undefined,
    input_forget: op === 'LSTM' ? g.flag() : undefined,
    ...activations,
  };
  return g.op(op, inputs, attributes, op === 'LSTM' ? 3 : 2);
}

const COORDINATES = [
  'half_pixel',
  'half_pixel_symmetric',
  'pytorch_half_pixel',
  'align_corners',
  'asymmetric',
];

function resize(g, op) {
  g.opset(...(op === 'Upsample' ? [7, 9] : [10, 13, 19, 19, 19]));
  const shape = [...g.filledShape(2, 2), g.integer(4, 8), g.integer(4, 8)];
  const mode = g.pick(['nearest', 'linear', ...(g.version > 10 ? ['cubic'] : [])]);
  const factors = listOf(2, () =>
    g.pick([1, 1.5, 2, 3, 1.7, ...(g.version > 9 ? [0.5, 0.6, 0.75] : [])]),
  );
  const [x, scales] = [g.operand(shape), [1, 1, ...factors]];
  if (g.version < 9) return g.op(op, [x], { mode, scales: Float32Array.from(scales) });
  if (g.version < 11) return g.op(op, [x, g.fixed('float32', scales)], { mode });
  const isNew = g.version >= 19;
  const axes = isNew ? g.maybe(() => [2, 3]) : undefined;
  const sizes = g.maybe(() => [
    ...(axes ? [] : shape.slice(0, 2)),
    g.integer(1, 12),
    g.integer(2, 12),
  ]);
  const antialias = isNew && mode !== 'nearest' ? g.flag() : undefined;
  const inputs = [
    x,
    undefined,
    sizes ? undefined : g.fixed('float32', axes ? factors : scales),
    g.ints(sizes),
  ];
  return g.op(op, inputs, {
    mode,
    axes,
    antialias,
    coordinate_transformation_mode: g.pick(
      COORDINATES.filter((name) => isNew || !name.endsWith('_symmetric')),
    ),
    nearest_mode: g.pick(['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil']),
    cubic_coeff_a: g.maybe(() => -0.5),
    exclude_outside: mode === 'cubic' ? g.flag() : undefined,
    keep_aspect_ratio_policy: axes && sizes && g.pick(['stretch', 'not_larger', 'not_smaller']),
  });
}

const EQUATIONS = [
  'ij,jk->ik',
  'bij,bkj->bik',
  'ij->ji',
  'ii->i',
  'ij,ij',
  'i,j',
  'ijk->j',
  '...j,kj->...k',
  'ij, jk, kb -> bi',
];

export const LAYERS = {
  Conv: (g, op) => convolution(g, op),
  'com.microsoft.FusedConv'(g, op) {
    const choices = {
      Relu: [],
      Tanh: [],
      Sigmoid: [],
      LeakyRelu: [0.2],
      Clip: [-1, 2],
      HardSigmoid: [0.3, 0.4],
    };
    const [activation, values] = g.pick(Object.entries(choices));
    return convolution(g, op, {
      activation,
      activation_params: values.length ? Float32Array.from(values) : undefined,
    });
  },
  ConvTranspose: transposedConvolution,
  ...each('MaxPool AveragePool', pool),
  MatMul(g, op) {
    // With a depth of 0, onnxruntime leaves its result unset.
    const [[m, n], k, batch] = [g.shape(2, 2), g.integer(1, 5), g.filledShape(0, 2)];
    const type = g.pick(['float32', 'float32', 'float64', 'int32', 'int64']);
    const operand = (matrix) =>
      g.operand(g.chance(0.2) ? [k] : [...g.broadcastable(batch), ...matrix], type);
    return g.op(op, [operand([m, k]), operand([k, n])]);
  },
  Gemm: (g, op) => gemm(g, op),
  'com.microsoft.FusedGemm': (g, op) =>
    gemm(
      g,
      op,
      g.pick([
        { activation: 'Relu' },
        { activation: 'LeakyRelu', activation_alpha: 0.3 },
        { activation: 'HardSigmoid', activation_alpha: 0.3, activation_beta: 0.4 },
        { activation: 'Selu', activation_alpha: 1.3, activation_gamma: 0.7 },
      ]),
    ),
  'com.microsoft.FusedMatMul'(g, op) {
    const [[m, k, n], batch] = [g.filledShape(3, 3), g.filledShape(1, 2)];
    const [transA, transB, transBatchA, transBatchB] = listOf(4, g.flag);
    const operand = (matrix, isTransposed, isBatchMoved) => {
      const [rows, columns] = isTransposed ? matrix.toReversed() : matrix;
      return g.operand(isBatchMoved ? [rows, ...batch, columns] : [...batch, rows, columns]);
    };
    const inputs = [operand([m, k], transA, transBatchA), operand([k, n], transB, transBatchB)];
    return g.op(op, inputs, {
      transA,
      transB,
      transBatchA,
      transBatchB,
      alpha: g.maybe(() => 0.3),
    });
  },
  Einsum(g, op) {
    const [equation, lengths] = [g.pick(EQUATIONS), g.filledShape(5, 5)];
    const type = g.pick(['float32', 'int64']);
    const shapeOf = (term) =>
      [...term.trim().replace('...', 'b.')].map((label) => lengths['bijk.'.indexOf(label)]);
    const terms = equation.split('->')[0].split(',');
    return g.op(
      op,
      terms.map((term) => g.operand(shapeOf(term), type)),
      { equation },
    );
  },
  ...each('RNN GRU LSTM', recurrent),
  ...each('Resize Upsample', resize),
};
