// Well-known architectures, spelled as exporters and quantisers write them, with noise for weights.
import { TensorProto_DataType as DataType } from 'onnx-buf';
import { ModelWriter } from './writer.js';

/** The one published model. */
export const SILERO = 'node_modules/@ricky0123/vad-web/dist/silero_vad_v6.onnx';

/** Uniform weights of this amplitude keep the size of the values in a sum of so many terms. */
const amplitudeFor = (terms: number) => Math.sqrt(3 / terms);

function dense(g: ModelWriter, x: string, from: number, to: number): string {
  const product = g.op('MatMul', [x, g.weights([from, to], amplitudeFor(from))]);
  return g.op('Add', [product, g.weights([to], 0.1)]);
}

function dynamicInt8Dense(g: ModelWriter, x: string, from: number, to: number): string {
  const [a, aScale, aZero] = g.ops('DynamicQuantizeLinear', [x], {}, 3);
  const [b, bScale, bZero] = g.int8Weights([from, to], amplitudeFor(from));
  const sums = g.op('Cast', [g.op('MatMulInteger', [a, b, aZero, bZero])], { to: DataType.FLOAT });
  return g.op('Add', [g.op('Mul', [sums, g.op('Mul', [aScale, bScale])]), g.weights([to], 0.1)]);
}

/** One layer with 8-bit weights, whose time is nearly all that of the integer product. */
export function int8Layer(rows: number, width: number): Uint8Array {
  const g = new ModelWriter();
  return g.finish(dynamicInt8Dense(g, g.input('x', [rows, width]), width, width));
}

/** MobileNetV2's stages: the expansion, the channels, the number of blocks and the first stride. */
// biome-ignore format: a table
const STAGES = [
  [1, 16, 1, 1], [6, 24, 2, 2], [6, 32, 3, 2], [6, 64, 4, 2], [6, 96, 3, 1], [6, 160, 3, 2], [6, 320, 1, 1],
];

/** With no offset, 8 bits of this scale span the range of a ReLU6, and so take its place. */
const ACTIVATION_SCALE = 6 / 255;

/** Channels first. As QDQ, every weight and every activation passes through 8 bits. */
export function mobileNet(isQdq = false): Uint8Array {
  const g = new ModelWriter();
  const activated = (x: string, isClipped = false) => {
    if (!isQdq) return isClipped ? g.op('Clip', [x, g.float(0), g.float(6)]) : x;
    const grid = [g.float(ACTIVATION_SCALE), g.constant(Uint8Array.of(isClipped ? 0 : 128))];
    return g.op('DequantizeLinear', [g.op('QuantizeLinear', [x, ...grid]), ...grid]);
  };
  const parameters = (shape: number[], amplitude: number) => {
    if (!isQdq) return [g.weights(shape, amplitude), g.weights([shape[0]], 0.1)];
    const biasScale = (ACTIVATION_SCALE * amplitude) / 127;
    const bias = g.constant(new Int32Array(g.noise([shape[0]], 0.1 / biasScale)), [shape[0]]);
    const both = [g.int8Weights(shape, amplitude), [bias, g.float(biasScale)]];
    return both.map((inputs) => g.op('DequantizeLinear', inputs));
  };
  const conv = (x: string, from: number, to: number, size = 1, stride = 1, group = 1) => {
    // A ReLU6 follows each layer that does not narrow, and drops half of the power.
    const amplitude = amplitudeFor((from / group) * size ** 2) * (to < from ? 1 : Math.SQRT2);
    const filter = parameters([to, from / group, size, size], amplitude);
    const pads = new Array(4).fill((size - 1) / 2);
    return g.op('Conv', [x, ...filter], { group, pads, strides: [stride, stride] });
  };

  let channels = 32;
  let x = activated(conv(activated(g.input('x', [1, 3, 224, 224])), 3, channels, 3, 2), true);
  for (const [expansion, to, blocks, stride] of STAGES) {
    for (let block = 0; block < blocks; block++) {
      const wide = expansion * channels;
      const expanded = expansion > 1 ? activated(conv(x, channels, wide), true) : x;
      const filtered = activated(conv(expanded, wide, wide, 3, block ? 1 : stride, wide), true);
      const y = activated(conv(filtered, wide, to));
      [x, channels] = [block ? activated(g.op('Add', [x, y])) : y, to];
    }
  }
  const features = g.op('GlobalAveragePool', [activated(conv(x, channels, 1280), true)]);
  return g.finish(g.op('Flatten', [activated(conv(activated(features, true), 1280, 1000))]));
}

/** An encoder of four layers, 256 wide, with four heads. */
export function transformer(isInt8 = false): Uint8Array {
  const [g, linear] = [new ModelWriter(), isInt8 ? dynamicInt8Dense : dense];
  const [width, heads] = [256, 4];
  const addAndNormalize = (x: string, y: string) =>
    g.op('LayerNormalization', [
      g.op('Add', [x, y]),
      g.weights([width], 1),
      g.weights([width], 0.1),
    ]);
  const byHead = (x: string, perm: number[]) => {
    const split = g.op('Reshape', [linear(g, x, width, width), g.ints(0, 0, heads, width / heads)]);
    return g.op('Transpose', [split], { perm });
  };
  const gelu = (x: string) => {
    const erf = g.op('Erf', [g.op('Div', [x, g.float(Math.SQRT2)])]);
    return g.op('Mul', [g.op('Mul', [x, g.op('Add', [erf, g.float(1)])]), g.float(0.5)]);
  };

  let x = g.input('x', [1, 'tokens', width]);
  for (let layer = 0; layer < 4; layer++) {
    const scores = g.op('MatMul', [byHead(x, [0, 2, 1, 3]), byHead(x, [0, 2, 3, 1])]);
    const attention = g.op('Softmax', [g.op('Div', [scores, g.float(Math.sqrt(width / heads))])]);
    const mixed = g.op('MatMul', [attention, byHead(x, [0, 2, 1, 3])]);
    const joined = g.op('Reshape', [
      g.op('Transpose', [mixed], { perm: [0, 2, 1, 3] }),
      g.ints(0, 0, width),
    ]);
    x = addAndNormalize(x, linear(g, joined, width, width));
    x = addAndNormalize(x, linear(g, gelu(linear(g, x, width, 4 * width)), 4 * width, width));
  }
  return g.finish(x);
}

/** W, R and B of a recurrent layer whose input is as wide as its state. */
function recurrentWeights(g: ModelWriter, directions: number, gates: number, units: number) {
  const matrix = () => g.weights([directions, gates * units, units], amplitudeFor(units));
  return [matrix(), matrix(), g.weights([directions, 2 * gates * units], 0.1)];
}

/** Like Demucs: strided convolutions, a bidirectional LSTM, and transposed convolutions back to sound. */
export function separator(): Uint8Array {
  const g = new ModelWriter();
  const [channels, units] = [[1, 32, 64, 128], 128];
  const strided = (op: string, x: string, level: number) => {
    const [narrow, wide] = [channels[level], channels[level + 1]];
    return g.op(op, [x, g.weights([wide, narrow, 8], amplitudeFor(8 * narrow))], { strides: [4] });
  };

  let x = g.input('x', [1, 1, 'samples']);
  for (const level of [0, 1, 2]) x = g.op('Relu', [strided('Conv', x, level)]);
  x = g.op('Transpose', [x], { perm: [2, 0, 1] });
  x = g.op('LSTM', [x, ...recurrentWeights(g, 2, 4, units)], {
    hidden_size: units,
    direction: 'bidirectional',
  });
  x = g.op('Reshape', [g.op('Transpose', [x], { perm: [0, 2, 1, 3] }), g.ints(0, 0, -1)]);
  x = g.op('Transpose', [dense(g, x, 2 * units, units)], { perm: [1, 2, 0] });
  for (const level of [2, 1, 0]) x = strided('ConvTranspose', g.op('Relu', [x]), level);
  return g.finish(x);
}

/** Masks one frame's spectrum, through two GRUs whose states the caller carries. */
export function denoiser(): Uint8Array {
  const g = new ModelWriter();
  const [bins, units] = [257, 128];
  const spectrum = g.input('x', [1, 1, bins]);
  let x = g.op('Relu', [dense(g, spectrum, bins, units)]);
  const states = ['state1', 'state2'].map((name) => {
    const inputs = [x, ...recurrentWeights(g, 1, 3, units), '', g.input(name, [1, 1, units])];
    const [y, state] = g.ops('GRU', inputs, { hidden_size: units, linear_before_reset: 1 }, 2);
    x = g.op('Squeeze', [y, g.ints(1)]);
    return state;
  });
  return g.finish(g.op('Mul', [spectrum, g.op('Sigmoid', [dense(g, x, units, bins)])]), ...states);
}
