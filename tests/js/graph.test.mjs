import assert from 'node:assert/strict';
import { test as nodeTest } from 'node:test';
import '@tensorflow/tfjs-backend-cpu';
import { ag, tf } from './support/backend.mjs';
import { assertTensor, test } from './support/check.mjs';
import { execute } from './support/graphs.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(9);
const sizeOf = tf.util.sizeFromShape;
const ints = (values) => tf.tensor(values, undefined, 'int32');
const noise = (shape) => tf.tensor(random.values(sizeOf(shape)), shape);

function indicesOf(shape) {
  return shape.reduce(
    (heads, extent) =>
      heads.flatMap((head) => Array.from({ length: extent }, (_, i) => [...head, i])),
    [[]],
  );
}

/** The plain DFT over the last axes, cropped or padded to `lengths`, at the indices of `shape`. */
function dft(x, lengths, shape, sign = -1) {
  const [re, im] = (x.dtype === 'complex64' ? [tf.real(x), tf.imag(x)] : [x, tf.zerosLike(x)]).map(
    (plane) => plane.dataSync(),
  );
  const batch = x.rank - lengths.length;
  const scale = sign < 0 ? 1 : 1 / sizeOf(lengths);
  return indicesOf(shape).flatMap((bin) => {
    const sum = [0, 0];
    for (const [i, at] of indicesOf(x.shape).entries()) {
      if (at.some((j, axis) => (axis < batch ? j !== bin[axis] : j >= lengths[axis - batch])))
        continue;
      const turns = lengths.reduce((t, n, k) => t + (at[batch + k] * bin[batch + k]) / n, 0);
      const [cos, sin] = [Math.cos, Math.sin].map((f) => scale * f(sign * 2 * Math.PI * turns));
      sum[0] += re[i] * cos - im[i] * sin;
      sum[1] += re[i] * sin + im[i] * cos;
    }
    return sum;
  });
}

function checkRealTransforms(suffix, lengths, ...axes) {
  const x = noise([2, 3, 4, 6]);
  const full = [...x.shape.slice(0, -lengths.length), ...lengths];
  const half = full.with(-1, Math.floor(lengths.at(-1) / 2) + 1);
  const spectrum = execute(`RFFT${suffix}`, [x, ints(lengths), ...axes]);
  assertTensor(spectrum, 'complex64', half, dft(x, lengths, half), 1e-5);
  const values = x.bufferSync();
  const resized = indicesOf(full).map((at) =>
    at.every((i, k) => i < x.shape[k]) ? values.get(...at) : 0,
  );
  const signal = execute(`IRFFT${suffix}`, [spectrum, ints(lengths), ...axes]);
  assertTensor(signal, 'float32', full, resized, 1e-5);
}

function checkStockOverrides() {
  for (const length of [4, 5, 6, 9]) checkRealTransforms('', [length]);
  const [x, bias] = [tf.zeros([1, 2, 1, 2]), tf.tensor([1, 2])];
  const format = (name) => ({ data_format: { s: btoa(name) } });
  assertTensor(execute('BiasAdd', [x, bias], format('NCHW')), 'float32', x.shape, [1, 1, 2, 2]);
  assertTensor(execute('BiasAdd', [x, bias], format('NHWC')), 'float32', x.shape, [1, 2, 1, 2]);
  assertTensor(execute('BiasAdd', [x, bias]), 'float32', x.shape, [1, 2, 1, 2]);
  assertTensor(execute('Complex', [bias, bias]), 'complex64', [2], [1, 1, 2, 2]);
  assertTensor(execute('Log', [bias]), 'float32', [2], [0, Math.LN2]);
  const row = tf.tensor([[[1, 2]]]);
  assertTensor(
    execute('BatchMatMulV2', [row, row], { adj_y: { b: true } }),
    'float32',
    [1, 1, 1],
    [5],
  );
}

test('complex transforms in two, three and any dimensions', () => {
  const z = tf.complex(noise([2, 3, 2, 5]), noise([2, 3, 2, 5]));
  for (const [name, sign] of Object.entries({ FFT: -1, IFFT: 1 })) {
    const check = (op, rank, ...rest) => {
      const expected = dft(z, z.shape.slice(-rank), z.shape, sign);
      assertTensor(execute(op, [z, ...rest]), 'complex64', z.shape, expected, 1e-5);
    };
    check(name, 1);
    check(`${name}2D`, 2);
    check(`${name}3D`, 3);
    check(`${name}ND`, 2, ints([2, 5]), ints([2, 3]));
  }
});

test('real transforms honour fft_length', () => {
  checkRealTransforms('2D', [5, 5]);
  checkRealTransforms('3D', [2, 4, 8]);
  checkRealTransforms('ND', [3, 7], ints([-2, -1]));
});

test('ops on complex tensors', () => {
  const z = tf.complex([[0, -1]], [[2, 0]]);
  assertTensor(execute('Conj', [z]), 'complex64', [1, 2], [0, -2, -1, 0]);
  assertTensor(execute('Angle', [z]), 'float32', [1, 2], [Math.PI / 2, Math.PI]);
  assertTensor(
    execute('ConjugateTranspose', [z, ints([1, 0])]),
    'complex64',
    [2, 1],
    [0, -2, -1, 0],
  );
  assertTensor(
    execute('BatchMatMulV2', [z, z], { adj_y: { b: true } }),
    'complex64',
    [1, 1],
    [5, 0],
  );
  assertTensor(execute('Sqrt', [z]), 'complex64', [1, 2], [1, 1, 0, 1]);
  assertTensor(
    execute('Complex', [tf.scalar(0), tf.tensor([1, 2])]),
    'complex64',
    [2],
    [0, 1, 0, 2],
  );
});

test('Roll', () => {
  const x = tf.tensor([0, 1, 2, 3, 4, 5], [2, 3]);
  assertTensor(
    execute('Roll', [x, ints([1, -4]), ints([0, -1])]),
    'float32',
    [2, 3],
    [4, 5, 3, 1, 2, 0],
  );
  assertTensor(execute('Roll', [x, ints(3), ints(1)]), 'float32', [2, 3], x);
});

test('the ops that replace stock ones', checkStockOverrides);

test('registerGraphOps refuses what is not a converter', () => {
  assert.throws(() => ag.registerGraphOps(tf), /registerGraphOps: pass/);
});

nodeTest(
  'on another backend the replaced ops work, and the added ones say what they need',
  async () => {
    await tf.setBackend('cpu');
    try {
      tf.tidy(() => {
        checkStockOverrides();
        assert.throws(() => execute('FFT2D', [tf.zeros([2, 2], 'complex64')]), /FFT2D: .*'wasm'/);
      });
    } finally {
      await tf.setBackend('wasm');
    }
  },
);
