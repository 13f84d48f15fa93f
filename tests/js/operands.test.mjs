// The rules that every function follows for its operands and options.
import assert from 'node:assert/strict';
import { test as nodeTest } from 'node:test';
import { sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';
import { assertHolds } from './support/files.mjs';

test('plain numbers are rounded once, to the dtype that they are used in', () => {
  const double = ag.ones([1], 'float64');
  assertHolds(ag.mul(double, [0.1]), 'float64', [1], [0.1]);
  assertHolds(ag.mul(Float64Array.of(1), 0.1), 'float64', [1], [0.1]);
  assertHolds(ag.add([[0.1]], [Float64Array.of(0)]), 'float64', [1, 1], [0.1]);
  assertHolds(ag.mul(double, [{ re: 0.1, im: 0.2 }, 0.3]), 'complex128', [2], [0.1, 0.2, 0.3, 0]);
  assertHolds(ag.where([1, 0], double, [0.1]), 'float64', [2], [1, 0.1]);
  assertHolds(ag.clip(double, 0, 0.1), 'float64', [1], [0.1]);
  assertHolds(ag.mul(tf.ones([1]), [0.1]), 'float32', [1], [Math.fround(0.1)]);
  assertHolds(ag.cast([1e-50, 1e40], 'float64'), 'float64', [2], [1e-50, 1e40]);
  assertHolds(ag.cast([1e-50, 0], 'bool'), 'bool', [2], [1, 0]);
  assertHolds(ag.cast(2 ** 24 + 1, 'int32'), 'int32', [], [2 ** 24 + 1]);
  assertHolds(ag.cast({ re: 0.1, im: 0.2 }, 'complex128'), 'complex128', [], [0.1, 0.2]);
  assertHolds(ag.equal(Int32Array.of(2 ** 24 + 1), [2 ** 24, 2 ** 24 + 1]), 'bool', [2], [0, 1]);
});

test('every typed array has a dtype that holds it', () => {
  for (const Type of [
    Int8Array,
    Int16Array,
    Uint8Array,
    Uint8ClampedArray,
    Uint16Array,
    Int32Array,
  ]) {
    assertHolds(ag.tensor(Type.of(1, 100)), 'int32', [2], [1, 100]);
    assertHolds(ag.neg([Type.of(1), Type.of(2)]), 'int32', [2, 1], [-1, -2]);
  }
  assertHolds(ag.tensor(Uint32Array.of(2 ** 32 - 1)), 'float64', [1], [2 ** 32 - 1]);
  assertHolds(ag.tensor(BigInt64Array.of(-(2n ** 53n))), 'float64', [1], [-(2 ** 53)]);
  assertHolds(ag.tensor(Int16Array.of(1, -2), [1], 'complex64'), 'complex64', [1], [1, -2]);
  assertHolds(ag.tensor([true, false]), 'bool', [2], [1, 0]);
  assertHolds(ag.tensor([['a'], ['b']]), 'string', [2, 1], ['a', 'b']);
  assert.throws(() => ag.tensor(BigInt64Array.of(2n ** 53n + 1n)), /tensor: .*9007199254740993/);
});

test('what is not an operand is refused by name', () => {
  const endless = [];
  endless.push(endless);
  for (const bad of [
    null,
    undefined,
    {},
    [1, [2]],
    [[1], 2],
    [1, 'a'],
    endless,
    new DataView(new ArrayBuffer(4)),
  ]) {
    assert.throws(() => ag.exp(bad), /^Error: exp: /);
  }
  assert.throws(
    () =>
      ag.tensor(
        [
          [1, 2, 3],
          [4, 5, 6],
        ],
        [3, 2],
      ),
    /tensor: .*do not match/,
  );
});

test('a window may be an array', () => {
  const framing = { frameLength: 2, frameStep: 2, window: [0.1, 0.3] };
  assertHolds(
    ag.stft(ag.ones([2], 'float64'), framing),
    'complex128',
    [1, 2],
    [0.1 + 0.3, 0, 0.1 - 0.3, 0],
  );
});

test('whole numbers beside int32 are int32, and no sum or comparison rounds an int32 first', () => {
  const time = Int32Array.of(1700000001);
  assertHolds(ag.sub(time, [1700000000]), 'int32', [1], [1]);
  assertHolds(ag.maximum([[1700000002], [3]], time), 'int32', [2, 1], [1700000002, 1700000001]);
  assertHolds(ag.matMul(time, [1]), 'int32', [], [1700000001]);
  assertHolds(ag.sub(time, 1700000000.5), 'float32', [1], [0.5]);
  assertHolds(ag.sub(tf.scalar(1700000000), [time]), 'float32', [1, 1], [-1]);
  assertHolds(ag.add(time, { re: -1700000000, im: 2 }), 'complex64', [1], [1, 2]);
  assertHolds(ag.mod(time, 2.5), 'float32', [1], [1]);
  assertHolds(ag.greater(time, tf.scalar(1700000000)), 'bool', [1], [1]);
  assertHolds(ag.sub(time, Float64Array.of(0.5)), 'float64', [1], [1700000000.5]);
  assertHolds(ag.pow(Int32Array.of(2), [-1, 3]), 'float32', [2], [0.5, 8]);
});

test('a plain number is never wrapped into an int32, nor a small one rounded to false', () => {
  assert.throws(() => ag.tensor([1, 3e9], [2], 'int32'), /tensor: .*3000000000 does not fit/);
  assert.throws(() => ag.tensor(Float32Array.of(NaN), [1], 'int32'), /NaN does not fit/);
  assertHolds(ag.tensor([-1.9, -(2 ** 31)], [2], 'int32'), 'int32', [2], [-1, -(2 ** 31)]);
  assertHolds(ag.tensor([0.25, 0], [2], 'bool'), 'bool', [2], [1, 0]);
});

test('a condition holds wherever it is not zero', () => {
  assertHolds(ag.where([{ re: 0, im: 1 }, 0, NaN, 1e-60], 1, 2), 'float32', [4], [1, 2, 1, 1]);
  assertHolds(ag.where(tf.complex([0, 0], [0, -1]), 1, 2), 'float32', [2], [2, 1]);
});

test('arguments that the official backend takes are taken', () => {
  const [image, m] = [
    tf.ones([1, 4, 4, 1]),
    tf.tensor([
      [1, 2],
      [4, 3],
    ]),
  ];
  const convolved = (strides) => tf.conv2d(image, tf.ones([2, 2, 1, 1]), strides, 'valid').shape;
  assert.deepEqual(convolved([1, 1, 1, 1]), [1, 3, 3, 1]);
  assert.deepEqual(convolved([2, 1, 1]), [1, 2, 3, 1]);
  assert.throws(() => convolved([1, 2, 2, 1]), /Conv2D: strides \[1,2,2,1\] is ambiguous.*\[2,2\]/);
  assertTensor(tf.argMax(m, [1]), 'int32', [2], [1, 0]);
  assertTensor(tf.argMin(tf.tensor([3, 1]), null), 'int32', [], [1]);
  assertTensor(tf.concat([m, m], null), 'float32', [4, 2], [1, 2, 4, 3, 1, 2, 4, 3]);
  assertTensor(tf.gather(m, [1], [1]), 'float32', [2, 1], [2, 3]);
  assert.throws(() => tf.argMax(m, [0, 1]), /ArgMax: axis must be a number/);
  assertHolds(tf.fill([2], '1', 'float32'), 'float32', [2], [1, 1]);
  assert.throws(() => tf.fill([2], 'one', 'int32'), /Fill: 'one' is not a value of dtype int32/);
});

test('double tensors read and print every part and digit', async () => {
  const z = ag.tensor({ re: 1e-12, im: -2 }, [], 'complex128');
  assert.deepEqual(
    [z.arraySync(), await z.array()],
    [
      [1e-12, -2],
      [1e-12, -2],
    ],
  );
  assert.equal(`${z}`, 'Tensor\n    1e-12 - 2j');
  assert.equal(
    `${ag.tensor(
      [
        [0.1, 1e-12],
        [3, 4],
      ],
      undefined,
      'float64',
    )}`,
    'Tensor\n    [[0.1, 1e-12],\n     [3, 4]]',
  );
  assert.equal(`${ag.arange(0, 30, 1, 'float64')}`, 'Tensor\n    [0, 1, 2, ..., 27, 28, 29]');
});

test("double tensors have chained methods, with tfjs's arguments", () => {
  const x = ag.tensor(Float64Array.of(1, -4));
  assertHolds(x.mul(0.1).abs().maximum(0.3), 'float64', [2], [0.3, 0.4]);
  assertHolds(x.where(x.greater(0), 0.1), 'float64', [2], [1, 0.1]);
  assertHolds(x.clipByValue(-0.1, 0.7), 'float64', [2], [0.7, -0.1]);
  assertHolds(tf.reshape(x, [2, 1]).matMul([[0.1], [0]], true), 'float64', [1, 1], [0.1]);
  assertHolds(x.rfft().irfft().cast('int32'), 'int32', [2], [1, -4]);
});

nodeTest('WASM_USE_WINOGRAD and a fractional thread count apply at initialisation', async () => {
  // Winograd's method rounds in another way than the plain sum, which a tiny image always takes.
  const noise = (shape) => tf.sin(tf.reshape(tf.square(tf.range(0, sizeOf(shape))), shape));
  const roundsAsPlainSum = () => {
    const [x, filter] = [noise([1, 10, 10, 16]), noise([3, 3, 16, 16])];
    const [whole, corner] = [x, tf.slice(x, [0, 0, 0, 0], [1, 3, 3, 16])].map((image) =>
      tf.conv2d(image, filter, 1, 'valid').dataSync(),
    );
    return corner.every((value, i) => value === whole[i]);
  };
  assert(!roundsAsPlainSum());
  const factory = tf.findBackendFactory('wasm');
  tf.removeBackend('wasm');
  tf.registerBackend('wasm', factory);
  tf.env().set('WASM_USE_WINOGRAD', false);
  ag.setThreadsCount(1.5);
  await tf.setBackend('wasm');
  assert(roundsAsPlainSum());
  assert.equal(ag.getThreadsCount(), 1);
});
