import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import {
  assertHolds,
  assertSameBytes,
  delimited,
  doubles,
  field,
  floats,
  hex,
  latin1,
  proto,
  shapeField,
  varints,
} from './support/files.mjs';

const decode = (...parts) => ag.decodeTensorProto(proto(...parts));

test('known bytes, both ways', () => {
  const one = '000000000000f03f';
  const minusTwo = '00000000000000c0';
  const pair = '1204 12020802';
  // The dtype and shape; then tensor_content; then the same values in their own field.
  for (const [dtype, shape, values, start, content, fields] of [
    ['float32', [], [1], '0801 1200', '2204 0000803f', '2a04 0000803f'],
    ['float32', [2, 0], [], '0801 1206 12020802 1200', '', ''],
    ['float64', [], [1], '0802 1200', `2208 ${one}`, `3208 ${one}`],
    ['bool', [2], [1, 0], `080a ${pair}`, '2202 0100', '5a02 0100'],
    ['complex64', [], [1, -2], '0808 1200', '2208 0000803f000000c0', '4a08 0000803f000000c0'],
    ['complex128', [], [1, -2], '0812 1200', `2210 ${one}${minusTwo}`, `6210 ${one}${minusTwo}`],
    [
      'int32',
      [2],
      [300, -1],
      `0803 ${pair}`,
      '2208 2c010000 ffffffff',
      '3a0c ac02 ffffffffffffffffff01',
    ],
    ['string', [2], ['é', ''], `0807 ${pair}`, '4202 c3a9 4200', '4202 c3a9 4200'],
  ]) {
    const x = ag.tensor(values, shape, dtype);
    for (const [encoding, rest] of [
      [undefined, content],
      ['fields', fields],
    ]) {
      assertSameBytes(ag.encodeTensorProto(x, { encoding }), hex(start + rest), dtype);
      assertHolds(ag.decodeTensorProto(hex(start + rest)), dtype, shape, values);
    }
  }
});

test('values may be packed, unpacked or both, and fields come in any order', () => {
  const file = Buffer.concat([
    field(9, 5, floats(1)),
    shapeField([3]),
    delimited(9, floats(2, 3, 4)),
    delimited(9),
    field(9, 5, floats(5)),
    field(1, 0, varints(8)),
    shapeField([1]),
    field(9, 5, floats(6)),
  ]);
  assertHolds(ag.decodeTensorProto(file), 'complex64', [3, 1], [1, 2, 3, 4, 5, 6]);
  const parts = [field(12, 1, doubles(0.1)), field(12, 1, doubles(-0))];
  assertHolds(decode(18, [], ...parts), 'complex128', [], [0.1, -0]);
  const integers = [field(7, 0, varints(-5)), delimited(7, varints(128, 7))];
  assertHolds(decode(3, [3], ...integers), 'int32', [3], [-5, 128, 7]);
});

test('unknown fields of every wire type are skipped, and tensor_content wins', () => {
  const unknown = [
    field(3, 0, varints(1)),
    field(90, 1, doubles(1)),
    delimited(91, latin1('note')),
    field(92, 3, Buffer.concat([field(5, 5, floats(9)), varints(8 * 92 + 4)])),
    field(93, 5, floats(1)),
  ];
  assertHolds(decode(1, [1], ...unknown, delimited(5, floats(2))), 'float32', [1], [2]);
  assertHolds(decode(1, [], delimited(4, floats(1)), delimited(5, floats(2))), 'float32', [], [1]);
});

test('too few values are filled up with the last, and none with zeros', () => {
  assertHolds(decode(8, [2, 1], delimited(9, floats(1, 2))), 'complex64', [2, 1], [1, 2, 1, 2]);
  const pairs = delimited(12, doubles(1, 2, -0, NaN));
  assertHolds(decode(18, [3], pairs), 'complex128', [3], [1, 2, -0, NaN, -0, NaN]);
  assertHolds(decode(9, [2, 2], delimited(10, varints(4, -7))), 'int32', [2, 2], [4, -7, -7, -7]);
  assertHolds(decode(10, [2], delimited(11, varints(256))), 'bool', [2], [1, 1]);
  assertHolds(decode(7, [2], delimited(8, latin1('a'))), 'string', [2], ['a', 'a']);
  assertHolds(decode(7, [2]), 'string', [2], ['', '']);
  assertHolds(decode(18, []), 'complex128', [], [0, 0]);
});

test('types that only files have are widened', () => {
  for (const [number, values, dtype, expected] of [
    [19, delimited(13, varints(0x3c00, 0xc100)), 'float32', [1, -2.5]],
    [14, delimited(13, varints(0x3f80, 0xc020)), 'float32', [1, -2.5]],
    [14, delimited(4, hex('803f 80ff')), 'float32', [1, -Infinity]],
    [6, delimited(7, varints(-128, 127)), 'int32', [-128, 127]],
    [4, delimited(7, varints(0, 255)), 'int32', [0, 255]],
    [5, delimited(7, varints(-32768, 5)), 'int32', [-32768, 5]],
    [17, delimited(7, varints(65535, 5)), 'int32', [65535, 5]],
    [22, delimited(16, varints(2 ** 31 - 1, 5)), 'int32', [2 ** 31 - 1, 5]],
    [23, delimited(17, varints(2 ** 31 - 1, 5)), 'int32', [2 ** 31 - 1, 5]],
    [9, delimited(10, varints(-(2 ** 31), 5)), 'int32', [-(2 ** 31), 5]],
    [9, delimited(10, varints(-(2 ** 40))), 'float64', [-(2 ** 40), -(2 ** 40)]],
    [22, delimited(16, varints(2 ** 31, 5)), 'float64', [2 ** 31, 5]],
  ]) {
    assertHolds(decode(number, [2], values), dtype, [2], expected);
  }
});

test('strings may be in tensor_content, need not be UTF-8, and are copied', () => {
  const content = delimited(4, varints(2, 0, 1), latin1('abc'));
  assertHolds(decode(7, [3], content), 'string', [3], ['ab', '', 'c']);
  const binary = () => proto(7, [1], delimited(8, hex('ff00fe')));
  const file = binary();
  const x = ag.decodeTensorProto(file);
  file.fill(0);
  assertSameBytes(ag.encodeTensorProto(x), binary());
});

test('bad messages are refused with their cause', () => {
  const cases = [
    [proto(1, [2], delimited(4, floats(1, 2))).subarray(0, -1), /message is truncated/],
    [proto(1, [2], field(5, 5, hex('00'))), /message is truncated/],
    [proto(1, [2], delimited(4, floats(1))), /tensor_content is truncated: .* 8 bytes, not 4/],
    [proto(1, [0], delimited(4, floats(1))), /tensor_content has more values/],
    [proto(1, [2], delimited(5, hex('0000')), delimited(5, hex('0000'))), /float_val is truncated/],
    [proto(3, [2], delimited(7, hex('0180'))), /int_val is truncated/],
    [proto(3, [2], delimited(7, hex(`${'80'.repeat(11)}01`))), /malformed: invalid varint/],
    [proto(8, [2], delimited(9, floats(1, 2, 3))), /scomplex_val .* odd count of values, 3/],
    [proto(18, [2], delimited(12, doubles(1))), /dcomplex_val .* odd count/],
    [proto(8, [], delimited(9, floats(1, 2, 3, 4))), /scomplex_val has more values/],
    [proto(3, [1], delimited(7, varints(1, 2))), /int_val has more values than shape \[1\]/],
    [proto(7, [1], delimited(8), delimited(8)), /string_val has more values/],
    [proto(7, [2], delimited(4, varints(1))), /truncated/],
    [proto(7, [1], delimited(4, varints(9), latin1('a'))), /tensor_content is truncated/],
    [proto(8, [1], delimited(5, floats(1, 2))), /belong in scomplex_val, not float_val/],
    [proto(1, [1], field(5, 1, doubles(1))), /field 5 has wire type 1/],
    [proto(9, [1], delimited(10, varints(2n ** 53n + 1n))), /9007199254740993, does not fit/],
    [proto(9, [2 ** 27 + 1], delimited(10, varints(2 ** 40))), /limit is 1 GiB/],
    [proto(1, [3, -1]), /shape \[3,-1\] has a negative dimension/],
    [proto(1, [], delimited(2, field(3, 0, varints(1)))), /unknown rank/],
    [proto(7, [2 ** 24 + 1]), /limit is 16777216 strings/],
    [proto(7, [2 ** 24], delimited(8, Buffer.alloc(65))), /limit is 1 GiB/],
    [proto(21, []), /dtype DT_VARIANT is not supported/],
    [proto(999, []), /dtype number 999 is not supported/],
    [shapeField([1]), /has no dtype/],
    [proto(1, [], hex('00')), /malformed: illegal tag/],
    [proto(1, [], Buffer.alloc(100000, 8 * 15 + 3)), /malformed: maximum recursion/],
  ];
  const before = tf.memory();
  for (const [file, cause] of cases) assert.throws(() => ag.decodeTensorProto(file), cause);
  assert.deepEqual(tf.memory(), before);
});

test('options are checked, and map may pass an index in their place', () => {
  const x = tf.ones([2]);
  assertSameBytes([x].map(ag.encodeTensorProto)[0], ag.encodeTensorProto(x));
  assert.throws(() => ag.encodeTensorProto(x, 'fields'), /encodeTensorProto\(x, \{encoding\}\)/);
  assert.throws(() => ag.encodeTensorProto(x, { format: 'fields' }), /no option 'format'/);
  assert.throws(() => ag.encodeTensorProto(tf.scalar(1), { encoding: 'text' }), /not 'text'/);
});
