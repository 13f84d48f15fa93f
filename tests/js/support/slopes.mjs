// Checks gradients against central differences of the same function, taken in double precision.
import '@tensorflow/tfjs-layers';
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { ag, tf } from './backend.mjs';
import { assertClose } from './check.mjs';
import { seeded } from './random.mjs';

const random = seeded(4);

export const realOf = (...shape) =>
  tf.tensor(random.values(tf.util.sizeFromShape(shape)), shape, 'float32');
export const complexOf = (...shape) => tf.complex(realOf(...shape), realOf(...shape));
export const MIXED = [
  [complexOf, complexOf],
  [complexOf, realOf],
  [realOf, complexOf],
  [realOf, realOf],
];
export const BOTH = [false, true];
export const ints = (values, shape) => tf.tensor(values, shape, 'int32');

/** Shuffled odd multiples of 1/32, so that no step crosses a tie, 0 or a whole number. */
export function spacedOf(...shape) {
  const size = tf.util.sizeFromShape(shape);
  const keyed = random.values(size).map((key, i) => [key, (2 * (i - (size >> 1)) + 1) / 32]);
  const values = keyed.sort(([a], [b]) => a - b).map(([, value]) => value);
  return tf.tensor(values, shape, 'float32');
}

/** For attributes that no op of core passes to the kernel. */
export const kernel = (name, inputs, attrs) => tf.engine().runKernel(name, inputs, attrs);

/** The names of the kernels that the checked functions have run. */
export const checkedKernels = new Set();

/** Returns the result of `work`, and the arguments of the calls that it made to a method. */
function watching(owner, method, work) {
  const spy = mock.method(owner, method);
  try {
    return [work(), spy.mock.calls.map((call) => call.arguments)];
  } finally {
    spy.mock.restore();
  }
}

function gradientsOf(loss, args) {
  const [gradients, reads] = watching(tf.backend(), 'readSync', () => tf.grads(loss)(args));
  assert.equal(reads.length, 0, 'a rule read values, so it could not be recorded');
  for (const [k, { dtype, shape }] of args.entries()) {
    assert.deepEqual([gradients[k].dtype, gradients[k].shape], [dtype, shape]);
  }
  return gradients;
}

const WIDER = { float32: 'float64', complex64: 'complex128' };

export const SINGLE = { single: true };

/**
 * Checks the gradient in both precisions. The tolerance for doubles is too tight for a constant that
 * has been through float32. `single` is for functions that take no doubles: it needs a long step,
 * and a wider tolerance.
 */
export function checkGradients(f, args, { single = false } = {}) {
  const [step, tolerance] = single ? [2 ** -7, 3e-3] : [2 ** -18, 2e-5];
  const [{ shape: outputShape }, calls] = watching(tf.engine(), 'runKernel', () => f(...args));
  for (const [name] of calls) checkedKernels.add(name);
  const weights = complexOf(...outputShape);
  const loss = (...xs) => tf.sum(ag.real(ag.mul(f(...xs), weights)));
  const points = args.map((x) => (single ? x : ag.cast(x, WIDER[x.dtype])));
  const gradients = gradientsOf(loss, args);
  const doubles = single ? undefined : gradientsOf(loss, points);

  for (const [k, { shape, dtype }] of points.entries()) {
    const values = Array.from(points[k].dataSync());
    const lossAt = (i, offset) =>
      tf.tidy(() => {
        const moved = ag.tensor(values.with(i, values[i] + offset), shape, dtype);
        return loss(...points.with(k, moved)).dataSync()[0];
      });
    const slopes = values.map((_, i) => (lossAt(i, step) - lossAt(i, -step)) / (2 * step));
    assertClose(gradients[k], slopes, tolerance, `${f}, argument ${k}:`);
    if (doubles) assertClose(doubles[k], slopes, 5e-9, `${f}, double argument ${k}:`);
  }
}
