// Fourier transforms.
import * as tf from '@tensorflow/tfjs-core';
import { runKernel } from '../api/operands.js';
import { byBackend, type GraphOp, type GraphOps, integersOf } from './node.js';

/** Over the last `rank` axes or, without a rank, over those of the third input. */
function transform(kernel: string, rank?: number): GraphOp {
  return ({ inputs: [x, lengths, given] }, op) => {
    const axes = rank ? Array.from({ length: rank }, (_, i) => i - rank) : integersOf(given);
    const hasLengths = lengths && (!rank || kernel.includes('RFFT'));
    return runKernel(op, kernel, { x }, { axes, shape: hasLengths ? integersOf(lengths) : null });
  };
}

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

export function spectralOps(): GraphOps {
  const ops: GraphOps = {
    FFT: byBackend(transform('FFTN', 1), ({ inputs: [x] }) => tf.spectral.fft(x)),
    IFFT: byBackend(transform('IFFTN', 1), ({ inputs: [x] }) => tf.spectral.ifft(x)),
    RFFT: byBackend(transform('RFFTN', 1), coreRfft),
    IRFFT: byBackend(transform('IRFFTN', 1), coreIrfft),
  };
  for (const name of ['FFT', 'IFFT', 'RFFT', 'IRFFT']) {
    ops[`${name}2D`] = transform(`${name}N`, 2);
    ops[`${name}3D`] = transform(`${name}N`, 3);
    ops[`${name}ND`] = transform(`${name}N`);
  }
  return ops;
}
