import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import {
  assertHolds,
  assertSameBytes,
  bytesOf,
  floats,
  hex,
  npy,
  npyWithDict,
} from './support/files.mjs';

const fixtures = JSON.parse(readFileSync(new URL('fixtures/npy_files.json', import.meta.url)));
const HELD_AS = {
  b1: 'bool',
  f2: 'float32',
  f4: 'float32',
  f8: 'float64',
  c8: 'complex64',
  c16: 'complex128',
};

/** As in fixtures/npy_files.py. */
const ELEMENT = {
  b: (k) => Number(k % 3 === 0),
  u: (k) => k,
  i: (k) => k - 2,
  f: (k) => (k - 2) / 4,
  c: (k) => [(k - 2) / 4, k],
};

const numpyFiles = Object.entries(fixtures.readable).map(([name, base64]) => {
  const [descr, order, version, ...rest] = name.split(' ');
  const shape = JSON.parse(rest.join(''));
  const length = tf.util.sizeFromShape(shape);
  const values = Array.from({ length }, (_, k) => ELEMENT[descr[1]](k)).flat();
  const dtype = HELD_AS[descr.slice(1)] ?? 'int32';
  return { name, descr, order, version, shape, dtype, values, file: Buffer.from(base64, 'base64') };
});

test('decodeNpy reads what NumPy wrote', () => {
  for (const { file, dtype, shape, values } of numpyFiles) {
    assertHolds(ag.decodeNpy(file), dtype, shape, values);
  }
});

test('encodeNpy writes what np.save wrote', () => {
  const dtypes = new Set();
  for (const { name, descr, order, version, shape, dtype, values, file } of numpyFiles) {
    if (descr !== ag.dtypeInfo(dtype).numpy || order !== 'C' || version !== '1') continue;
    assertSameBytes(ag.encodeNpy(ag.tensor(values, shape, dtype)), file, name);
    dtypes.add(dtype);
  }
  assert.equal(dtypes.size, 6);
});

test('headers of other writers and of Python 2', () => {
  for (const dict of [
    `{"shape":(2,1),"fortran_order":False,"descr":"=f4"}`,
    `{u'fortran_order': False, u'shape': (2L, 1L), u'descr': u'<f4'}`,
    ` {\n\t'descr' : '|f4' ,\n\t'fortran_order' : False ,\n\t'shape' : ( 2 , 1 , ) ,\n}  `,
    `{'descr': 'f4', 'fortran_order': True, 'shape': (2, 1), }`,
  ]) {
    assertHolds(ag.decodeNpy(npyWithDict(dict, floats(1, 2))), 'float32', [2, 1], [1, 2]);
  }
});

test('Fortran order at the extremes of rank and size', () => {
  assertHolds(ag.decodeNpy(npy('<f4', [], floats(7), 'True')), 'float32', [], [7]);
  assertHolds(ag.decodeNpy(npy('<c16', [3, 0, 2], floats(), 'True')), 'complex128', [3, 0, 2], []);
  const shape = [2, ...Array(14).fill(1), 3];
  const file = npy('<f4', shape, floats(0, 3, 1, 4, 2, 5), 'True');
  assertHolds(ag.decodeNpy(file), 'float32', shape, [0, 1, 2, 3, 4, 5]);
});

test('every float16 widens exactly', () => {
  const patterns = Uint16Array.from({ length: 65536 }, (_, bits) => bits);
  const values = ag.decodeNpy(npy('<f2', [65536], bytesOf(patterns))).dataSync();
  // Neighbours are 2^-24 apart up to 2^-13, and the gap doubles with each later power of two.
  let expected = 0;
  for (let bits = 0; bits < 0x7c00; bits++) {
    assert.deepEqual([values[bits], values[bits + 0x8000]], [expected, -expected]);
    expected += 2 ** (Math.max(1, Math.floor(bits / 1024)) - 25);
  }
  assert.deepEqual(
    [0x7bff, 0x7c00, 0xfc00, 0x7c01, 0xffff].map((bits) => values[bits]),
    [65504, Infinity, -Infinity, NaN, NaN],
  );
});

test('wide integers are int32 if all fit, else float64 if all are exact, else an error', () => {
  const decode = (descr, ...values) =>
    ag.decodeNpy(npy(descr, [values.length], bytesOf(BigInt64Array.from(values, BigInt))));
  const ends = [-(2 ** 31), 2 ** 31 - 1];
  assertHolds(decode('<i8', ...ends), 'int32', [2], ends);
  for (const value of [2 ** 31, -(2 ** 31) - 1, 2 ** 32, 2 ** 53 - 1, 2 ** 53 + 2, -(2 ** 63)]) {
    assertHolds(decode('<i8', -1, value), 'float64', [2], [-1, value]);
  }
  assertHolds(decode('<u8', 2 ** 64 - 2048), 'float64', [1], [2 ** 64 - 2048]);
  assertHolds(ag.decodeNpy(npy('>u4', [1], hex('ffffffff'))), 'float64', [1], [2 ** 32 - 1]);
  for (const value of [2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 63n - 1n]) {
    const cause = new RegExp(`int64 at index 1, ${value}, .* float64 cannot hold it exactly`);
    assert.throws(() => decode('<i8', 0, value), cause);
  }
  assert.throws(() => decode('<u8', -1), /uint64 at index 0, 18446744073709551615, does not fit/);
});

test('of appended arrays, the first is read', () => {
  const file = Buffer.concat([npy('<f4', [2], floats(1, 2)), npy('<f4', [1], floats(3))]);
  assertHolds(ag.decodeNpy(file), 'float32', [2], [1, 2]);
  assertHolds(ag.decodeNpy(Buffer.concat([npy('<U1', [0]), file])), 'string', [0], []);
});

test('any byte but 0 is a true that equals other trues', () => {
  assertHolds(ag.decodeNpy(npy('|b1', [3], hex('00 02 ff'))), 'bool', [3], [0, 1, 1]);
});

test('bad .npy files are refused with their cause', () => {
  const refused = (name) => Buffer.from(fixtures.refused[name], 'base64');
  const good = npy('<f4', [2], floats(1, 2));
  const withRest = (rest) => npyWithDict(`{'descr': '<f4', ${rest}`);
  const cases = [
    [refused('object'), /'\|O' \(pickled Python objects\)/],
    [refused('structured'), /structured dtype/],
    [npy('<U1', [2], hex('61000000 00d80000')), /index 1 holds 0xd800, which is no character/],
    [npy('>U1', [], hex('61000000')), /index 0 holds 0x61000000/],
    [npy('<U2', [1], hex('61000000')), /truncated: shape \[1\] of '<U2' needs 8 bytes/],
    [npy('<U0', [2 ** 24 + 1]), /limit is 16777216 strings/],
    [npy('|S9999999999', [1]), /limit is 1 GiB/],
    [refused('datetime'), /datetime64/],
    [refused('npz'), /not a \.npy file but an \.npz .*: use decodeNpz/],
    [npy('<f16', [0]), /'<f16' \(longdouble\)/],
    [npy('', [0]), /dtype '' is not supported/],
    [Buffer.concat([good, floats(3)]), /more values than its shape holds: .* 8 bytes, not 12/],
    [npy('<f4', [2, -1]), /shape \[2,-1\] has a negative dimension/],
    [npy('<f4', ['9'.repeat(400)]), /too large/],
    [npy('<f4', [2.5]), /dimension '2.5' is not an integer/],
    [npy('<f4', ['', 1]), /dimension '' is not an integer/],
    [npy('<f4', [0], floats(), "'C'"), /fortran_order is not True or False/],
    [npyWithDict('{}', floats(), 4), /version 4\.0/],
    [npyWithDict('{}'), /has no descr/],
    [npyWithDict("__import__('os')"), /expected a dict/],
    [npyWithDict(' '.repeat(70000), floats(), 2), /header of 70001 bytes is too large/],
    [withRest("'fortran_order': False, 'shape': True}"), /not a tuple/],
    [withRest("'fortran_order': False 'shape': ()}"), /expected a comma/],
    [withRest("'fortran_order': False, 'shape': (), 'x': ()}"), /keys besides/],
    [withRest("'fortran_order': False, 'shape': ()} x"), /malformed/],
    [withRest(`'shape': ${'('.repeat(60000)}`), /expected a value of shape at '\({40}\.\.\.'/],
  ];
  for (let length = 1; length < good.length; length++) {
    cases.push([good.subarray(0, length), /truncated/]);
  }
  const before = tf.memory();
  for (const [file, cause] of cases) assert.throws(() => ag.decodeNpy(file), cause);
  assert.deepEqual(tf.memory(), before);
});

const textFile = (name) => Buffer.from(fixtures.text[name], 'base64');
const WORDS = ['dog', 'é', '', 'a\0b', '\ufeff波', '\u{1f600}\u0100'];
const OTHER_BYTES = [hex('ff00fe'), hex('61')];

test('decodeNpy reads text and bytes as strings, and copies them', async () => {
  for (const [name, shape, strings] of [
    ['little-endian', [2, 3], WORDS],
    ['big-endian', [2, 3], WORDS],
    ['Fortran', [2, 3], WORDS],
    ['UTF-8 bytes', [2, 3], WORDS],
    ['other bytes', [2], OTHER_BYTES],
    ['scalar', [], ['']],
    ['empty', [0], []],
  ]) {
    const file = textFile(name);
    const x = ag.decodeNpy(file);
    file.fill(0);
    assert.deepEqual([x.dtype, x.shape], ['string', shape]);
    assert.deepEqual(
      (await x.bytes()).map((bytes) => Buffer.from(bytes)),
      strings.map((text) => Buffer.from(text)),
    );
  }
});

test('encodeNpy writes strings as np.save wrote them', () => {
  assertSameBytes(ag.encodeNpy(tf.tensor(WORDS, [2, 3])), textFile('little-endian'));
  for (const name of ['other bytes', 'scalar', 'empty']) {
    assertSameBytes(ag.encodeNpy(ag.decodeNpy(textFile(name))), textFile(name), name);
  }
  assert.throws(() => ag.encodeNpy(tf.tensor(['a', 'b\0'])), /index 1 ends in a zero byte/);
  const oneIsLong = tf.tensor(['a'.repeat(2 ** 16), ...Array(2 ** 12).fill('')]);
  assert.throws(() => ag.encodeNpy(oneIsLong), /encodeNpy: .* too large/);
});
