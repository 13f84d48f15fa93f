// Checks gradients against central differences of the same function, taken in double precision.
import '@tensorflow/tfjs-layers';
import assert from 'node:assert/strict';
import { ag, tf } from './backend.mjs';
import { assertClose } from './check.mjs';
import { seeded } from './random.mjs';

const random = seeded(4);

export const realOf = (...shape) =>
  tf.tensor(random.values(tf.util.sizeFromShape(shape)), shape, 'float32');
export const complexOf = (...shape) => tf.complex(realOf(...shape), realOf(...shape));

const WIDER = { float32: 'float64', complex64: 'complex128' };

/** `single` is for functions that take no doubles. It needs a long step, and a wider tolerance. */
export function checkGradients(f, args, { single = false } = {}) {
  const [step, tolerance] = single ? [2 ** -7, 3e-3] : [2 ** -20, 2e-5];
  const weights = complexOf(...f(...args).shape);
  const loss = (...xs) => tf.sum(ag.real(ag.mul(f(...xs), weights)));
  const points = args.map((x) => (single ? x : ag.cast(x, WIDER[x.dtype])));

  for (const [k, gradient] of tf.grads(loss)(args).entries()) {
    const { shape, dtype } = points[k];
    const values = Array.from(points[k].dataSync());
    const lossAt = (i, offset) =>
      tf.tidy(() => {
        const moved = ag.tensor(values.with(i, values[i] + offset), shape, dtype);
        return loss(...points.with(k, moved)).dataSync()[0];
      });
    const slopes = values.map((_, i) => (lossAt(i, step) - lossAt(i, -step)) / (2 * step));
    assert.deepEqual([gradient.dtype, gradient.shape], [args[k].dtype, shape]);
    assertClose(gradient, slopes, tolerance, `${f}, argument ${k}:`);
  }
}
