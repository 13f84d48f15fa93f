// TensorFlow's graph ops that tfjs-converter lacks, or gets wrong for signals and complex tensors.
import * as tf from '@tensorflow/tfjs-core';
import * as math from '../api/math.js';
import { runKernel } from '../api/operands.js';
import { complex } from '../api/tensors.js';
import { BackendWasm } from '../backend.js';

/** As the converter hands it over. Text attributes come in lower case. */
export interface GraphNode {
  inputs: tf.Tensor[];
  attrs: Record<string, unknown>;
}

/** `@tensorflow/tfjs-converter` or `@tensorflow/tfjs`. */
export interface Converter {
  registerOp(name: string, execute: (node: GraphNode) => tf.Tensor): void;
}

type GraphOp = (node: GraphNode) => tf.Tensor;
type Unary = (x: tf.Tensor) => tf.Tensor;

const isActive = () => tf.backend() instanceof BackendWasm;
const integersOf = (x: tf.Tensor): number[] => Array.from(x.dataSync());

/** For an op that the converter has: other backends go on using core's functions. */
const orElsewhere =
  (here: GraphOp, elsewhere: GraphOp): GraphOp =>
  (node) =>
    (isActive() ? here : elsewhere)(node);

/** Over the last `rank` axes or, without a rank, over those of the third input. */
function transform(name: string, kernel: string, rank?: number): GraphOp {
  return ({ inputs: [x, lengths, given] }) => {
    const axes = rank ? Array.from({ length: rank }, (_, i) => i - rank) : integersOf(given);
    const hasLengths = lengths && (!rank || kernel.includes('RFFT'));
    return runKernel(name, kernel, { x }, { axes, shape: hasLengths ? integersOf(lengths) : null });
  };
}

const TRANSFORMS = Object.fromEntries(
  ['FFT', 'IFFT', 'RFFT', 'IRFFT'].flatMap((name) => [
    [`${name}2D`, transform(`${name}2D`, `${name}N`, 2)],
    [`${name}3D`, transform(`${name}3D`, `${name}N`, 3)],
    [`${name}ND`, transform(`${name}ND`, `${name}N`)],
  ]),
);

const coreRfft: GraphOp = ({ inputs: [x, lengths] }) =>
  tf.spectral.rfft(x, lengths && integersOf(lengths)[0]);

/** Core's `irfft` takes no length, so this inverts the half spectrum with its inner bins doubled. */
const coreIrfft: GraphOp = ({ inputs: [x, lengths] }) => {
  const given = x.shape[x.rank - 1];
  const length = lengths ? integersOf(lengths)[0] : 2 * (given - 1);
  const bins = Math.min(given, Math.floor(length / 2) + 1);
  const counts = Array.from({ length: bins }, (_, k) => (k === 0 || 2 * k === length ? 1 : 2));
  const padded = (plane: tf.Tensor) => {
    const half = tf.slice(tf.reshape(plane, [-1, given]), 0, [-1, bins]);
    return tf.pad(tf.mul(half, counts), [
      [0, 0],
      [0, length - bins],
    ]);
  };
  const signal = tf.spectral.ifft(tf.complex(padded(tf.real(x)), padded(tf.imag(x))));
  return tf.reshape(tf.real(signal), [...x.shape.slice(0, -1), length]);
};

const biasAdd: GraphOp = ({ inputs: [x, bias], attrs }) => {
  if (attrs.data_format !== 'nchw') return tf.add(x, bias);
  return tf.add(x, tf.reshape(bias, [bias.size, ...x.shape.slice(2).fill(1)]));
};

/** The converter takes the adjoint for a plain transpose. */
const batchMatMul: GraphOp = ({ inputs: [a, b], attrs }) => {
  const [adjointA, adjointB] = [attrs.adj_x === true, attrs.adj_y === true];
  const operand = (x: tf.Tensor, isAdjoint: boolean) =>
    isAdjoint && x.dtype === 'complex64' ? tf.complex(tf.real(x), tf.neg(tf.imag(x))) : x;
  return tf.matMul(operand(a, adjointA), operand(b, adjointB), adjointA, adjointB);
};

/** What `tf.signal.fftshift` exports. */
const roll: GraphOp = ({ inputs: [x, shifts, axes] }) => {
  const amounts = integersOf(shifts);
  return integersOf(axes).reduce((rolled, axis, i) => {
    const extent = x.shape.at(axis) as number;
    const wrapped = ((amounts[i] % extent) + extent) % extent;
    if (!wrapped) return rolled;
    return tf.concat(tf.split(rolled, [extent - wrapped, wrapped], axis).reverse(), axis);
  }, tf.clone(x));
};

/** For a function that core refuses to apply to a complex tensor. */
function elementary(ofComplex: Unary, ofReal: Unary): GraphOp {
  return ({ inputs: [x] }) => (x.dtype === 'complex64' ? ofComplex(x) : ofReal(x));
}

const GRAPH_OPS: Record<string, GraphOp> = {
  ...TRANSFORMS,
  RFFT: orElsewhere(transform('RFFT', 'RFFTN', 1), coreRfft),
  IRFFT: orElsewhere(transform('IRFFT', 'IRFFTN', 1), coreIrfft),
  Complex: orElsewhere(
    ({ inputs: [real, imag] }) => complex(real, imag),
    ({ inputs: [real, imag] }) => tf.complex(real, imag),
  ),
  Conj: ({ inputs: [x] }) => math.conj(x),
  Angle: ({ inputs: [x] }) => math.angle(x),
  ConjugateTranspose: ({ inputs: [x, perm] }) => math.conj(tf.transpose(x, integersOf(perm))),
  BiasAdd: biasAdd,
  BatchMatMul: batchMatMul,
  BatchMatMulV2: batchMatMul,
  BatchMatMulV3: batchMatMul,
  Roll: roll,
  Log: elementary(math.log, tf.log),
  Sqrt: elementary(math.sqrt, tf.sqrt),
  Sin: elementary(math.sin, tf.sin),
  Cos: elementary(math.cos, tf.cos),
  Tan: elementary(math.tan, tf.tan),
  Cosh: elementary(math.cosh, tf.cosh),
  Tanh: elementary(math.tanh, tf.tanh),
};

/** Adds and mends graph ops for the models that are loaded afterwards. The backend may start later. */
export function registerGraphOps(converter: Converter): void {
  if (typeof converter?.registerOp !== 'function') {
    throw new Error('registerGraphOps: pass @tensorflow/tfjs-converter or @tensorflow/tfjs.');
  }
  for (const [name, execute] of Object.entries(GRAPH_OPS)) {
    converter.registerOp(name, (node) => tf.tidy(() => execute(node)));
  }
}
