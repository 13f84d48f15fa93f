import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { assertHolds, assertSameBytes, floats, npy } from './support/files.mjs';

const fixtures = JSON.parse(readFileSync(new URL('fixtures/npz_files.json', import.meta.url)));
const fixture = (name) => Buffer.from(fixtures[name], 'base64');
const decoded = (name) => ag.decodeNpz(fixture(name));

/** As in fixtures/npz_files.py. */
function assertArrays(tensors) {
  assert.deepEqual(Object.keys(tensors), ['z', 'counts', 'labels']);
  assertHolds(tensors.z, 'complex128', [2], [1, 2, 0, 0.1]);
  assertHolds(tensors.counts, 'int32', [2, 3], [0, 1, 2, 3, 4, 5]);
  assertHolds(tensors.labels, 'string', [2], ['dog', 'é']);
}

function assertRefused(file, cause) {
  const before = tf.memory().numTensors;
  assert.throws(() => ag.decodeNpz(file), cause);
  assert.equal(tf.memory().numTensors, before);
}

/** Offsets in an entry of the central directory. */
const FLAGS = 8;
const CRC = 16;
const UNPACKED_SIZE = 24;

/** A copy in which every entry of the directory has this 32-bit field. */
function withField(archive, offset, value) {
  const file = Buffer.from(archive);
  for (let at = file.indexOf('PK\x01\x02'); at >= 0; at = file.indexOf('PK\x01\x02', at + 1)) {
    file.writeUint32LE(value, at + offset);
  }
  return file;
}

/** How many of an archive's bytes are the data of its members. */
function packedBytesOf(archive) {
  let total = 0;
  const filter = ({ size }) => {
    total += size;
    return false;
  };
  unzipSync(archive, { filter });
  return total;
}

test('decodeNpz reads what NumPy wrote', () => {
  const kinds = ['savez', 'savez_compressed', 'streamed', 'streamed and compressed'];
  for (const name of [...kinds, 'zip64', 'commented']) assertArrays(decoded(name));
  assert.deepEqual(decoded('empty'), {});
});

test('names are those of np.load, whatever they are', () => {
  assert.deepEqual(Object.keys(decoded('positional')), ['arr_0', 'arr_1']);
  const names = ['größe', '波', '__proto__', 'constructor', 'a/b', '._a', 'a.npy', '', '0'];
  const tensors = decoded('names');
  assert.equal(Object.getPrototypeOf(tensors), Object.prototype);
  for (const copy of [tensors, ag.decodeNpz(ag.encodeNpz(tensors))]) {
    assert.deepEqual(Object.keys(copy).sort(), [...names].sort());
    for (const [i, name] of names.entries()) assertHolds(copy[name], 'int32', [], [i]);
  }
});

test('archives that macOS or Windows zipped again', () => {
  assert.deepEqual(Object.keys(decoded('folder')), ['run/z']);
  assert.deepEqual(Object.keys(decoded('unmarked UTF-8')), ['größe']);
  assert.deepEqual(Object.keys(decoded('code page 437')), ['größe']);
});

test('encodeNpz writes the bytes that np.load has read', () => {
  const z = ag.tensor([1, 2, 0, 0.1], [2], 'complex128');
  const tensors = { größe: z, ['__proto__']: tf.tensor(['dog', 'é']), 'a/b': tf.zeros([0, 2]) };
  assertSameBytes(ag.encodeNpz(tensors), fixture('encodeNpz'));
  assertSameBytes(ag.encodeNpz(tensors, { compress: true }), fixture('encodeNpz compressed'));
  assertSameBytes([tensors].map(ag.encodeNpz)[0], fixture('encodeNpz'));
  assertSameBytes(ag.encodeNpz({}), fixture('empty'));
});

test('bad archives are refused with the cause and the member', () => {
  for (const [file, cause] of [
    [fixture('object'), /decodeNpz: member 'meta.npy': dtype '\|O' \(pickled Python objects\)/],
    [fixture('other member'), /member 'meta.json': this is not a \.npy file but JSON/],
    [fixture('same name'), /member 'z': an earlier array has the same name/],
    [fixture('same member'), /member 'z.npy': an earlier member has the same name/],
    [fixture('bzip2'), /member 'z.npy': compression method 12 is not supported/],
    [withField(fixture('savez'), CRC, 1), /member 'z.npy': it is corrupt or encrypted/],
    [zipSync({ 'a.npy': npy('<f4', [2], floats(1)) }), /member 'a.npy': the file is truncated/],
    [zipSync({ 'a.npy': new Uint8Array(0) }), /member 'a.npy': the file is empty/],
    [npy('<f4', [0]), /not an \.npz file but a \.npy file: use decodeNpy/],
  ]) {
    assertRefused(file, cause);
  }
  const file = fixture('savez');
  for (let length = 4; length < file.length; length++) {
    assertRefused(file.subarray(0, length), /decodeNpz: the archive is truncated/);
  }
});

test('a damaged byte is an error, unless it changes no value', () => {
  const contentsOf = (tensors) =>
    Object.values(tensors).map((x) => [x.dtype, x.shape, Array.from(x.dataSync())]);
  for (const name of ['savez', 'streamed and compressed', 'zip64']) {
    const file = fixture(name);
    const intact = contentsOf(decoded(name));
    let errors = 0;
    for (let at = 0; at < file.length; at++) {
      for (const bit of [0x01, 0x80]) {
        file[at] ^= bit;
        const before = tf.memory().numTensors;
        let tensors;
        try {
          tensors = ag.decodeNpz(file);
        } catch (error) {
          assert.match(String(error), /^Error: decodeNpz: /);
          errors++;
        }
        // No CRC covers the names or the count of the members.
        for (const [i, array] of contentsOf(tensors ?? {}).entries())
          assert.deepEqual(array, intact[i]);
        tf.dispose(tensors);
        assert.equal(tf.memory().numTensors, before);
        file[at] ^= bit;
      }
    }
    assert(errors > packedBytesOf(file));
  }
});

test('the limit on size comes before inflating, and holds if the sizes are false', () => {
  // Deflate shrinks data at most 1032 times, so a large size is credible only with much data.
  const filler = (bytes) => [new Uint8Array(bytes), { level: 0 }];
  const deflatedTo = (size, members) =>
    withField(withField(zipSync(members), FLAGS, 8 << 16), UNPACKED_SIZE, size);
  assertRefused(
    deflatedTo(2 ** 30 + 1, { 'a.npy': filler(2 ** 21) }),
    /member 'a.npy': the archive is too large: it unpacks to 1073741825 bytes/,
  );
  assertRefused(
    deflatedTo(2 ** 29 + 1, { 'a.npy': filler(2 ** 20), 'b.npy': filler(2 ** 20) }),
    /member 'b.npy': the archive is too large: it unpacks to 1073741826 bytes/,
  );
  const zeros = ag.encodeNpz({ a: tf.zeros([2 ** 18]) }, { compress: true });
  assertRefused(withField(zeros, UNPACKED_SIZE, 200), /member 'a.npy': .* the CRC is wrong/);
  assertRefused(withField(zeros, UNPACKED_SIZE, 2 ** 31), /the archive is truncated or corrupt/);
  assertRefused(zipSync({ 'a.npy': npy('|u1', [2 ** 28 + 1]) }), /member 'a.npy': .* 1 GiB/);
  assertRefused(
    zipSync({ 'a.npy': npy('|S0', [1]), 'b.npy': npy('|S0', [2 ** 24]) }),
    /member 'b.npy': the arrays are too large together/,
  );
});

test('wrong arguments of encodeNpz are named', () => {
  const x = tf.scalar(1);
  for (const tensors of [x, [x], new Map([['x', x]]), undefined]) {
    assert.throws(() => ag.encodeNpz(tensors), /encodeNpz: the tensors must be named in an object/);
  }
  assert.throws(() => ag.encodeNpz({ x, y: [1] }), /member 'y.npy': .* must be a tensor/);
  assert.throws(() => ag.encodeNpz({ x }, true), /Call it as encodeNpz\(tensors, \{compress\}\)/);
  assert.throws(() => ag.encodeNpz({ x }, { compress: 'no' }), /compress must be true or false/);
  for (const name of ['a\0b', '\ud800', 'é'.repeat(40000)]) {
    assert.throws(() => ag.encodeNpz({ [name]: x }), /cannot hold this name/);
  }
});
