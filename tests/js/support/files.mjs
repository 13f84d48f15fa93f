// Writes TensorProto and .npy bytes without the package, so that tests can also write wrong ones.
import assert from 'node:assert/strict';

export const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
export const latin1 = (text) => Buffer.from(text, 'latin1');
export const bytesOf = (array) => Buffer.from(array.buffer);
export const floats = (...values) => bytesOf(Float32Array.from(values));
export const doubles = (...values) => bytesOf(Float64Array.from(values));

export function varints(...values) {
  const bytes = [];
  for (const value of values) {
    let rest = BigInt.asUintN(64, BigInt(value));
    for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
    bytes.push(Number(rest));
  }
  return Buffer.from(bytes);
}

export const field = (number, wireType, payload) =>
  Buffer.concat([varints(8 * number + wireType), payload]);

export function delimited(number, ...parts) {
  const payload = Buffer.concat(parts);
  return field(number, 2, Buffer.concat([varints(payload.length), payload]));
}

export const shapeField = (shape) =>
  delimited(2, ...shape.map((extent) => delimited(2, field(1, 0, varints(extent)))));

export const proto = (dtype, shape, ...fields) =>
  Buffer.concat([field(1, 0, varints(dtype)), shapeField(shape), ...fields]);

export function npyWithDict(dict, data = hex(''), version = 1) {
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUIntLE(dict.length + 1, 0, length.length);
  const start = Buffer.concat([latin1('\x93NUMPY'), Uint8Array.of(version, 0), length]);
  return Buffer.concat([start, latin1(`${dict}\n`), data]);
}

export const npy = (descr, shape, data, order = 'False') =>
  npyWithDict(
    `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': (${shape.map((n) => `${n},`).join('')})}`,
    data,
  );

/** Exactly, with NaN and the sign of zero. */
export function assertHolds(x, dtype, shape, values) {
  assert.deepEqual([x.dtype, x.shape, [...x.dataSync()]], [dtype, shape, values]);
}

export function assertSameBytes(actual, expected, label) {
  assert.equal(Buffer.from(actual).toString('hex'), Buffer.from(expected).toString('hex'), label);
}
