import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import { type Grid, gridOf } from './grid.js';

const PLOT_SIDE = 256;
const PLOT_POINTS = 2048;

/** A vector as one row, or the first matrix, thinned to what a plot can show. */
function preview(x: tf.Tensor): { values: Grid; phases?: Grid; steps: number[] } {
  const [height, width] = [1, 1, ...x.shape].slice(-2);
  const most = Math.min(height, width) === 1 ? PLOT_POINTS : PLOT_SIDE;
  const steps = [height, width].map((extent) => Math.ceil(extent / most));
  const thinned = tf.stridedSlice(tf.reshape(x, [-1, width]), [0, 0], [height, width], steps);
  const plain = (real: tf.Tensor) => gridOf(ag.cast(real, 'float32'));
  return x.dtype.startsWith('complex')
    ? { values: plain(ag.abs(thinned)), phases: plain(ag.angle(thinned)), steps }
    : { values: plain(thinned), steps };
}

/** Describes a file's tensor, and encodes it in the other format. */
export async function openTensor(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isNpy = /\.np[yz]$/i.test(file.name) || (await file.slice(1, 6).text()) === 'NUMPY';
  const x = isNpy ? ag.decodeNpy(bytes) : ag.decodeTensorProto(bytes);
  try {
    const isText = x.dtype === 'string';
    const savedAsNpy = !isNpy && !isText;
    const saved = savedAsNpy ? ag.encodeNpy(x) : ag.encodeTensorProto(x);
    return {
      dtype: x.dtype as ag.DType,
      shape: x.shape,
      plot: x.size > 0 && !isText ? tf.tidy(() => preview(x)) : undefined,
      texts: isText ? x.dataSync<'string'>().slice(0, 20) : [],
      saved: new Blob([saved as Uint8Array<ArrayBuffer>]),
      savedAsNpy,
    };
  } finally {
    x.dispose();
  }
}

/** A .npy file of (z^3 - 1) / (z^2 + i/2) around the origin. */
export function exampleTensor(): File {
  const bytes = tf.tidy(() => {
    const axis = tf.linspace(-1.6, 1.6, 240);
    const z = ag.complex(axis, tf.expandDims(tf.neg(axis), 1));
    return ag.encodeNpy(ag.div(ag.sub(ag.pow(z, 3), 1), ag.add(ag.mul(z, z), { re: 0, im: 0.5 })));
  });
  return new File([bytes as Uint8Array<ArrayBuffer>], 'rational-function.npy');
}
