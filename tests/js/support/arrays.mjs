// Tensors as plain data, `{dtype, shape, re, im?}`, for oracles that share no code with the package.
export const DTYPES = ['bool', 'int32', 'float32', 'float64', 'complex64', 'complex128', 'string'];

export const isComplex = (dtype) => dtype.startsWith('complex');
export const isDouble = (dtype) => dtype === 'float64' || dtype === 'complex128';
export const isWhole = (dtype) => ['bool', 'int32', 'string'].includes(dtype);
export const floatOf = (dtype) => (isDouble(dtype) ? 'float64' : 'float32');
export const complexOf = (dtype) => (isDouble(dtype) ? 'complex128' : 'complex64');
export const realOf = (dtype) => (isComplex(dtype) ? floatOf(dtype) : dtype);
export const inexactOf = (dtype) => (isWhole(dtype) ? 'float32' : dtype);
export const numberOf = (dtype) => (dtype === 'bool' ? 'int32' : dtype);

export const sizeOf = (shape) => shape.reduce((size, extent) => size * extent, 1);
export const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

export function listOf(length, item) {
  const list = [];
  for (let i = 0; i < length; i++) list.push(item(i));
  return list;
}

export const range = (length) => listOf(length, (i) => i);

/** The value that a dtype stores. */
export function rounded(value, dtype) {
  if (dtype === 'bool') return Number(value !== 0 && value !== false);
  if (dtype === 'int32') return value | 0;
  return isDouble(dtype) || dtype === 'string' ? value : Math.fround(value);
}

/** From numbers or `[re, im]` pairs. */
export function arrayOf(dtype, shape, values) {
  const re = values.map((value) => (Array.isArray(value) ? value[0] : value));
  if (!isComplex(dtype)) return { dtype, shape, re };
  return { dtype, shape, re, im: values.map((value) => (Array.isArray(value) ? value[1] : 0)) };
}

export const intsOf = (values, shape = [values.length]) => arrayOf('int32', shape, values);
export const pairAt = (x, i) => [x.re[i], x.im ? x.im[i] : 0];

export function offsetOf(shape, index) {
  let offset = 0;
  for (let axis = 0; axis < shape.length; axis++) offset = offset * shape[axis] + index[axis];
  return offset;
}

/** Where an index of a broadcast result lies in an operand of this shape. */
export function broadcastOffset(shape, index) {
  let offset = 0;
  for (let axis = 0; axis < shape.length; axis++) {
    if (shape[axis] !== 1)
      offset = offset * shape[axis] + index[index.length - shape.length + axis];
  }
  return offset;
}

export function broadcastShape(...shapes) {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return listOf(
    rank,
    (axis) => shapes.map((s) => s.at(axis - rank) ?? 1).find((n) => n !== 1) ?? 1,
  );
}

/** The values of `at(index)` in row-major order. The index is reused. */
export function mapIndices(shape, at) {
  const index = shape.map(() => 0);
  return listOf(sizeOf(shape), (i) => {
    const value = at(index, i);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; )
      index[axis--] = 0;
    return value;
  });
}

export const tabulate = (dtype, shape, at) => arrayOf(dtype, shape, mapIndices(shape, at));

/** Each element comes from the index of `x` that `source` gives, or is `fill` if it gives none. */
export function moved(x, shape, source, fill = 0) {
  return tabulate(x.dtype, shape, (index) => {
    const from = source(index);
    return from ? pairAt(x, offsetOf(x.shape, from)) : fill;
  });
}

export function transposed(x, order) {
  const back = order.map((_, axis) => order.indexOf(axis));
  const shape = order.map((axis) => x.shape[axis]);
  return moved(x, shape, (index) => back.map((axis) => index[axis]));
}

/** The offsets of each line along an axis. */
export function linesOf(shape, axis) {
  const inner = sizeOf(shape.slice(axis + 1));
  return listOf(sizeOf(shape.slice(0, axis)) * inner, (line) => {
    const first = Math.floor(line / inner) * inner * shape[axis] + (line % inner);
    return listOf(shape[axis], (i) => first + i * inner);
  });
}

/** Replaces each line along an axis, a list of pairs, with `length` new values. */
export function mapLines(x, axis, length, dtype, change) {
  const shape = x.shape.with(axis, length);
  const values = listOf(sizeOf(shape), () => 0);
  const targets = linesOf(shape, axis);
  for (const [line, offsets] of linesOf(x.shape, axis).entries()) {
    const changed = change(offsets.map((offset) => pairAt(x, offset)));
    for (let i = 0; i < length; i++) values[targets[line][i]] = changed[i];
  }
  return arrayOf(dtype, shape, values);
}

export const plus = ([a, b], [c, d]) => [a + c, b + d];
export const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];

/** The sum and the product of pairs as a dtype has them: integers wrap, and reals stay real. */
export function arithmeticOf(dtype) {
  if (isComplex(dtype)) return { add: plus, multiply: times };
  if (!isWhole(dtype)) return { add: plus, multiply: ([a], [b]) => [a * b, 0] };
  return { add: ([a], [b]) => [(a + b) | 0, 0], multiply: ([a], [b]) => [Math.imul(a, b), 0] };
}
