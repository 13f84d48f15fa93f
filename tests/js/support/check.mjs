import assert from 'node:assert/strict';
import { test as nodeTest } from 'node:test';
import * as tf from '@tensorflow/tfjs-core';

const held = () => {
  const { numTensors, numBytesInWasm } = tf.memory();
  return { numTensors, numBytesInWasm, numDataIds: tf.backend().numDataIds() };
};

/** A test, maybe async, whose tensors are disposed afterwards and which must leave nothing behind. */
export function test(name, body) {
  nodeTest(name, async (context) => {
    const before = held();
    tf.engine().startScope();
    try {
      await body(context);
    } finally {
      tf.engine().endScope();
    }
    assert.deepEqual(held(), before);
  });
}

/** Finite values may differ by `tolerance` times the largest expected one; others must be the same. */
export function assertClose(actual, expected, tolerance = 1e-6, label = '') {
  const got = actual.dataSync?.() ?? actual;
  const want = expected.dataSync?.() ?? expected;
  assert.equal(got.length, want.length, `${label} length`);
  let scale = 0;
  for (const value of want) if (Number.isFinite(value)) scale = Math.max(scale, Math.abs(value));
  for (let i = 0; i < want.length; i++) {
    const isRight = Number.isFinite(want[i])
      ? Math.abs(got[i] - want[i]) <= tolerance * scale
      : Object.is(got[i], want[i]);
    if (!isRight) assert.fail(`${label} value ${i} is ${got[i]}, not ${want[i]}`);
  }
}

export function assertTensor(actual, dtype, shape, values, tolerance = 1e-6) {
  assert.deepEqual([actual.dtype, actual.shape], [dtype, shape]);
  assertClose(actual, values, tolerance);
}
