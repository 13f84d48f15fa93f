// Weights of 8 bits: the form in which they are packed, and the int32 products with them.
import type { Tensor } from '@tensorflow/tfjs-core';
import { broadcastShape, commonTypeOf } from './broadcast.js';
import { INT32, isByte, isUnsigned, PACKED } from './element_types.js';
import { refuse } from './errors.js';
import { axesFrom, channelsLast, filterOrder, rowMajor, sizeOf } from './layout.js';
import { expanded } from './ops/movement.js';
import { runPrivate } from './private_kernels.js';
import { Value, withShape } from './value.js';

export const checkedBytes = (x: Value): Value =>
  isByte(x.type) ? x : refuse(`it is not defined for ${x.type.name}`);

/** Between [groups, taps, channels, columns] and the order of ONNX's filters, in either direction. */
const COLUMNS_FIRST = [0, 3, 2, 1];

/** `all` has the weights as [groups, taps, channels, columns]. */
function packed({ shape }: Value, all: Value, zero: Value | undefined): Value {
  const type = commonTypeOf([checkedBytes(all), zero ?? all]);
  const isTransposed = !all.liesIn(rowMajor(4));
  const inputs = {
    x: all.stored(isTransposed ? COLUMNS_FIRST : rowMajor(4)),
    zeroPoints: (zero ?? Value.known(type, [0])).dense(),
  };
  const panels = runPrivate('packBytes', inputs, { isSigned: !isUnsigned(type), isTransposed });
  return Value.ofStored(PACKED, panels, rowMajor(shape.length), shape);
}

/** The right operand of a MatMul, with a zero point for all of it or for each column. */
export function packedMatrices(b: Value, zero: Value | undefined): Value {
  if (b.type === PACKED) return b;
  const [depth = 1, columns = 1] = b.shape.slice(-2);
  const batch = b.shape.slice(0, -2);
  const zeros = zero && zero.size > 1 ? expanded(zero, [...batch, 1, columns]) : zero;
  return packed(b, b.reshaped([sizeOf(batch), 1, depth, columns]), zeros);
}

/** The sum of this many products of two differences of bytes is exact in float32. */
const MOST_FLOAT_TAPS = 258;

/** A depthwise filter is not packed, since the float kernel is faster and as exact. */
export function packedFilter(filter: Value, zero: Value | undefined, groups: number): Value {
  if (filter.type === PACKED) return filter;
  const [[outputs, channels, ...kernel], { type, rank }] = [filter.shape, filter];
  const [taps, columns] = [sizeOf(kernel), outputs / groups];
  if (groups > 1 && channels === 1 && taps <= MOST_FLOAT_TAPS) {
    const order = filterOrder(rank);
    return Value.ofStored(type, checkedBytes(filter).stored(order), order);
  }
  const all = filter.reshaped([groups, columns, channels, taps]).transposed(COLUMNS_FIRST);
  return packed(filter, all, zero);
}

/** `left` has the rows of each matrix together. One kernel does this as a convolution of one tap. */
export function byPackedMatrices(left: Tensor, b: Value): Tensor {
  const [own, [depth, columns]] = [b.shape.slice(0, -2), b.shape.slice(-2)];
  const batch = broadcastShape([left.shape.slice(0, -2), own]);
  const repeated = (x: Tensor, from: number[], to: number[], rest: number[]) =>
    expanded(Value.ofStored(INT32, x).reshaped([...from, ...rest]), [...to, ...rest])
      .reshaped([sizeOf(to), ...rest])
      .dense();
  const panels = b.storage as Tensor;
  const inputs = {
    x: repeated(left, left.shape.slice(0, -2), batch, left.shape.slice(-2)),
    packed: sizeOf(own) > 1 ? repeated(panels, own, batch, panels.shape.slice(1)) : panels,
  };
  const sums = runPrivate('byteConv', inputs, {
    shape: [1, depth, columns],
    strides: 1,
    pad: 'same',
  });
  return withShape(sums, [...batch, left.shape[left.rank - 2], columns]);
}

/** The kernel takes the groups as parts of the batch. */
export function byPackedFilter(x: Value, filter: Value, groups: number, window: object): Value {
  const [[batch, , ...lengths], [outputs, channels, ...kernel]] = [x.shape, filter.shape];
  const regrouped = (y: Value, outer: number[], shape: number[]) =>
    y
      .reshaped([...outer, ...y.shape.slice(2)])
      .transposed([1, 0, ...axesFrom(2, y.rank + 1)])
      .reshaped(shape);
  const [order, columns] = [channelsLast(x.rank), outputs / groups];
  const parts = regrouped(x, [batch, groups, channels], [groups * batch, channels, ...lengths]);
  const inputs = { x: parts.inOrder(order), packed: filter.storage as Tensor };
  const attrs = { ...window, shape: [...kernel, channels, columns] };
  const sums = Value.of(INT32, runPrivate('byteConv', inputs, attrs), order);
  return regrouped(sums, [groups, batch, columns], [batch, outputs, ...sums.shape.slice(2)]);
}
