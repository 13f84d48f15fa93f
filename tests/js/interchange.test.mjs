// What the two file formats have in common.
import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import '@tensorflow/tfjs-backend-cpu';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import {
  assertHolds,
  delimited,
  doubles,
  field,
  floats,
  hex,
  latin1,
  npy,
  npyWithDict,
  proto,
  varints,
} from './support/files.mjs';
import { seeded } from './support/random.mjs';

const DTYPES = ['bool', 'int32', 'float32', 'float64', 'complex64', 'complex128'];
const CODECS = [
  [ag.encodeNpy, ag.decodeNpy],
  [ag.encodeTensorProto, ag.decodeTensorProto],
  [(x) => ag.encodeTensorProto(x, { encoding: 'fields' }), ag.decodeTensorProto],
];

function randomValues(random, dtype, shape) {
  const length = tf.util.sizeFromShape(shape) * (dtype.startsWith('complex') ? 2 : 1);
  const round = dtype === 'float64' || dtype === 'complex128' ? Number : Math.fround;
  return Array.from({ length }, () => {
    if (dtype === 'bool') return random.integer(0, 1);
    if (dtype === 'int32') return random.integer(-(2 ** 31), 2 ** 31 - 1) >> random.integer(0, 31);
    return round(random.pick([random.unit() / 3, -0, NaN, -Infinity, 1e-40]));
  });
}

test('dtypeInfo takes every kind of key', () => {
  const info = { name: 'complex128', numpy: '<c16', tensorflow: 18, bytes: 16, isComplex: true };
  for (const key of ['complex128', '<c16', '>c16', 'c16', 18, 'DT_COMPLEX128']) {
    assert.deepEqual(ag.dtypeInfo(key), info);
  }
  assert.deepEqual(
    DTYPES.map((dtype) => ag.dtypeInfo(dtype)).map((d) => `${d.numpy} ${d.tensorflow} ${d.bytes}`),
    ['|b1 10 1', '<i4 3 4', '<f4 1 4', '<f8 2 8', '<c8 8 8', '<c16 18 16'],
  );
  for (const key of ['complex32', '', '<', '8', 0, undefined]) {
    assert.throws(() => ag.dtypeInfo(key), /dtypeInfo: unknown dtype/);
  }
  assert.throws(() => ag.dtypeInfo('<i8'), /int64: it is decoded as int32/);
  assert.throws(() => ag.dtypeInfo('string'), /not numeric/);
});

test('round trips keep every dtype, shape and value', () => {
  const random = seeded(1);
  for (const dtype of DTYPES) {
    for (const shape of [[], [0], [1], [2, 0, 3], [3, 5, 2], [20011]]) {
      const values = randomValues(random, dtype, shape);
      const x = ag.tensor(values, shape, dtype);
      for (const [encode, decode] of CODECS) assertHolds(decode(encode(x)), dtype, shape, values);
    }
  }
});

test('bytes may be a Uint8Array at any offset, a Buffer or an ArrayBuffer', () => {
  const x = ag.tensor([0.1, 0.2], [], 'complex128');
  for (const [encode, decode] of CODECS) {
    const file = encode(x);
    const shifted = Uint8Array.of(9, 9, 9, ...file, 9).subarray(3, -1);
    for (const bytes of [shifted, Buffer.from(file), file.buffer]) {
      assertHolds(decode(bytes), 'complex128', [], [0.1, 0.2]);
    }
  }
});

test('wrong arguments are named', () => {
  const disposed = tf.scalar(1);
  disposed.dispose();
  for (const [encode, decode] of CODECS) {
    assert.throws(() => encode([1]), /must be a tensor/);
    assert.throws(() => encode(disposed), /is disposed/);
    assert.throws(() => decode('a.npy'), /must be a Uint8Array.* not String/);
    assert.throws(() => decode(Promise.resolve()), /not Promise/);
    assert.throws(() => decode(undefined), /not Undefined/);
    assert.throws(() => decode(new ArrayBuffer(0)), /the file is empty/);
  }
});

test('the backend must be the current one', async () => {
  const file = ag.encodeNpy(tf.scalar(1));
  await tf.setBackend('cpu');
  try {
    for (const name of [
      'decodeNpy',
      'decodeNpz',
      'decodeTensorFile',
      'decodeTensorProto',
      'encodeNpy',
      'encodeNpz',
      'dtypeInfo',
    ]) {
      assert.throws(() => ag[name](file), new RegExp(`${name}: the current backend is 'cpu'`));
    }
  } finally {
    await tf.setBackend('wasm');
  }
});

test('a tensor from the cpu backend is encoded, also one whose cast only changed its label', async () => {
  await tf.setBackend('cpu');
  const tensors = ['int32', 'bool'].map((dtype) =>
    tf.cast(tf.tensor([1, 0], [2], dtype), 'float32'),
  );
  await tf.setBackend('wasm');
  for (const x of tensors) {
    for (const [encode, decode] of CODECS) assertHolds(decode(encode(x)), 'float32', [2], [1, 0]);
  }
});

test('a file of another kind is said to be one', () => {
  for (const [file, kind] of [
    [hex('504b0304 2d000000'), /zip archive/],
    [gzipSync(npy('<f4', [0])), /gzip file/],
    [hex('8004 4b01 2e'), /Python pickle/],
    [latin1('\x89HDF\r\n\x1a\n'), /HDF5 file/],
    [latin1('MATLAB 5.0 MAT-file'), /MATLAB file/],
    [latin1('<!DOCTYPE html><title>404</title>'), /HTML/],
    [latin1('{"outputs": [1, 2]}'), /JSON/],
    [latin1('version https://git-lfs.github.com/spec/v1\n'), /Git LFS pointer/],
    [latin1('\x89PNG\r\n\x1a\n\0\0\0\rIHDR'), /but a PNG picture/],
    [latin1('RIFF$\0\0\0WAVEfmt '), /but a WAV/],
    [latin1('time,value\r\n0,1.5\r\n'), /but text/],
    [latin1('"a","b"\n1,2\n'), /but text/],
    [latin1('2.5;caf\xe9\n'), /but text/],
    [Buffer.from('\ufeffZeit\tµV\n'), /but text/],
    [Buffer.from('\ufeff1,2\n', 'utf16le'), /but UTF-16 text/],
  ]) {
    for (const [, decode] of CODECS) assert.throws(() => decode(file), kind);
  }
  assert.throws(() => ag.decodeNpy(proto(1, [2])), /but a TensorProto: use decodeTensorProto/);
  assert.throws(() => ag.decodeTensorProto(npy('<f4', [0])), /but a \.npy file: use decodeNpy/);
  assert.throws(() => ag.decodeNpy(hex('0102')), /magic string is missing/);
  const startsLikePickle = Buffer.concat([field(32, 0, varints(1)), proto(1, [])]);
  assertHolds(ag.decodeTensorProto(startsLikePickle), 'float32', [], [0]);
});

test('no start of an unknown file is taken for a damaged TensorProto', () => {
  const [dtypeTag, shapeTag] = [0x08, 0x12];
  for (let first = 0; first < 256; first++) {
    if (first === dtypeTag || first === shapeTag) continue;
    const file = Uint8Array.of(first, 200, 1, 0, 7, 255, 3);
    assert.throws(() => ag.decodeTensorProto(file), /this is not a TensorProto/);
    assert.throws(() => ag.decodeTensorFile(file), /not a \.npy, \.npz or TensorProto file/);
  }
});

test('decodeTensorFile tells the format, and the dtypes that were stored', () => {
  const describe = (bytes) => {
    const { format, arrays } = ag.decodeTensorFile(bytes);
    const rows = arrays.map(({ name, tensor, storedDtype }) => [
      name,
      storedDtype,
      tensor.dtype,
      [...tensor.dataSync()],
    ]);
    return [format, ...rows];
  };
  const long = npy('<i8', [1], hex('0500000000000000'));
  assert.deepEqual(describe(long), ['npy', ['', 'int64', 'int32', [5]]]);
  assert.deepEqual(describe(proto(19, [1])), ['TensorProto', ['', 'float16', 'float32', [0]]]);
  assert.deepEqual(describe(proto(7, [1])), ['TensorProto', ['', 'string', 'string', ['']]]);
  assert.deepEqual(describe(zipSync({ 'b.npy': long, 'a.npy': npy('|b1', [1], hex('01')) })), [
    'npz',
    ['b', 'int64', 'int32', [5]],
    ['a', 'bool', 'bool', [1]],
  ]);
});

test('decodeTensorFile skips members only when asked, and lists each with its cause', () => {
  const archive = zipSync({
    'when.npy': npy('<M8[s]', [0]),
    'gain.npy': npy('<f4', [1], floats(2)),
    'notes.txt': latin1('Just some words.'),
  });
  const before = tf.memory().numTensors;
  for (const options of [undefined, { skipUnreadable: false }])
    assert.throws(() => ag.decodeTensorFile(archive, options), /member 'when\.npy': dtype/);
  assert.throws(() => ag.decodeTensorFile(archive, { skipUnreadable: 1 }), /true or false/);
  const options = { skipUnreadable: true };
  assert.throws(() => ag.decodeTensorFile(archive.subarray(0, -30), options), /truncated/);
  assert.throws(() => ag.decodeTensorFile(npy('<M8[s]', [0]), options), /not supported/);

  const { arrays, skipped } = ag.decodeTensorFile(archive, options);
  assert.equal(tf.memory().numTensors, before + 1);
  assert.equal(arrays[0].name, 'gain');
  assertHolds(arrays[0].tensor, 'float32', [1], [2]);
  assert.deepEqual(skipped, [
    { name: 'when.npy', cause: "dtype '<M8[s]' (datetime64) is not supported." },
    { name: 'notes.txt', cause: 'this is not a .npy file but text.' },
  ]);
  assert.deepEqual(Object.keys(ag.decodeTensorFile(zipSync({}))), ['format', 'arrays']);
});

test('a damaged TensorProto is refused in the name of the function that was called', () => {
  const whole = ag.encodeTensorProto(tf.tensor([1, 2, 3]));
  const threeFloatsForTwo = proto(1, [2], delimited(5, floats(1, 1, 1)));
  for (const [file, cause] of [
    [whole.subarray(0, -1), 'the message is truncated'],
    [proto(1, [-1]), 'shape .* has a negative dimension'],
    [proto(99, [1]), 'dtype number 99 is not supported'],
    [threeFloatsForTwo, 'float_val has more values'],
  ]) {
    for (const name of ['decodeTensorProto', 'decodeTensorFile'])
      assert.throws(() => ag[name](file), new RegExp(`^Error: ${name}: ${cause}`));
  }
});

test('the limits are checked before the heap grows', () => {
  const before = tf.memory();
  for (const [descr, number, shape, cause] of [
    ['<c16', 18, [2 ** 26 + 1], /needs 1073741840 bytes and the limit is 1 GiB/],
    ['|u1', 4, [2 ** 28 + 1], /limit is 1 GiB/],
    ['<f4', 1, [2 ** 32, 2 ** 32], /too large/],
    ['<f4', 1, [0, 2 ** 31], /too large, even for an empty tensor/],
    ['<f4', 1, Array(17).fill(1), /more dimensions than the limit of 16/],
  ]) {
    assert.throws(() => ag.decodeNpy(npy(descr, shape)), cause);
    assert.throws(() => ag.decodeTensorProto(proto(number, shape)), cause);
  }
  assert.throws(() => ag.decodeNpy(npy('<c16', [2 ** 26])), /truncated/);
  assert.deepEqual(tf.memory(), before);
});

const MEANINGFUL_BYTES = [0, 1, 0x7f, 0x80, 0xff, ...latin1('0129-,()[\'"L<> ')];

function mutate(random, file, other) {
  const bytes = [...file];
  for (let edits = random.integer(1, 3); edits > 0; edits--) {
    const at = random.integer(0, bytes.length - 1);
    const byte = random.pick([random.integer(0, 255), random.pick(MEANINGFUL_BYTES)]);
    const from = random.integer(0, other.length - 1);
    random.pick([
      () => bytes.splice(at, 1, bytes[at] ^ (1 << random.integer(0, 7))),
      () => bytes.splice(at, 1, byte),
      () => bytes.splice(at, 1, ...other.subarray(at, at + 1)),
      () => bytes.splice(at, 0, byte),
      () => bytes.splice(at, random.integer(1, 8)),
      () => bytes.splice(at, 0, ...other.subarray(from, from + random.integer(1, 12))),
      () => bytes.splice(at),
    ])();
  }
  return Uint8Array.from(bytes);
}

/** Each mutant gives a sound tensor or one of the decoder's own errors, and leaves nothing else. */
function fuzz(name, files) {
  const random = seeded(2);
  const before = tf.memory();
  const outcomes = { tensors: 0, errors: 0 };
  for (let round = 0; round < 10000; round++) {
    const file = mutate(random, random.pick(files), random.pick(files));
    const label = Buffer.from(file).toString('hex');
    let x;
    try {
      x = ag[name](file);
    } catch (error) {
      assert(error.name === 'Error' && error.message.startsWith(`${name}: `), `${error}: ${label}`);
      outcomes.errors++;
    }
    if (x) {
      const parts = x.dtype.startsWith('complex') ? 2 : 1;
      assert.equal(x.dataSync().length, parts * x.size, label);
      x.dispose();
      outcomes.tensors++;
    }
    const { numTensors, numBytesInWasm } = tf.memory();
    assert(numTensors === before.numTensors && numBytesInWasm === before.numBytesInWasm, label);
  }
  assert(outcomes.tensors > 200 && outcomes.errors > 200, JSON.stringify(outcomes));
}

function sampleTensors() {
  const random = seeded(3);
  return DTYPES.flatMap((dtype) =>
    [[], [2, 3], [2, 0]].map((shape) =>
      ag.tensor(randomValues(random, dtype, shape), shape, dtype),
    ),
  );
}

test('mutated .npy files', () => {
  const wide = hex('0100000000000000'.repeat(6));
  fuzz('decodeNpy', [
    ...sampleTensors().map((x) => ag.encodeNpy(x)),
    npy('<i8', [2, 3], wide, 'True'),
    npy('>c16', [3, 1], wide, 'True'),
    npy('>f2', [4, 3, 2], wide),
    npy('<U2', [3, 2], wide, 'True'),
    npy('|S8', [6], wide),
    npyWithDict('{"descr":"<u4","fortran_order":False,"shape":(12L,)}', wide, 3),
  ]);
});

test('mutated TensorProtos', () => {
  fuzz('decodeTensorProto', [
    ...sampleTensors().flatMap((x) => CODECS.slice(1).map(([encode]) => encode(x))),
    proto(7, [3], delimited(8, latin1('ab')), delimited(8)),
    proto(7, [2], delimited(4, varints(1, 2), latin1('abc'))),
    proto(8, [4, 2], field(9, 5, floats(1)), delimited(9, floats(2, 3, 4))),
    proto(18, [5], delimited(12, doubles(1, 2))),
    proto(9, [4], delimited(10, varints(-1, 300)), field(10, 0, varints(5))),
    proto(19, [3], delimited(13, varints(0x3c00))),
  ]);
});
