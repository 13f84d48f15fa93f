// The ops that the rules use. Core's functions would refuse complex and double operands, or round
// the numbers beside them to float32.
import { reshape, type Tensor, util } from '@tensorflow/tfjs-core';
import { type DType, isComplex, isDouble, precisionOf } from '../dtypes.js';
import { pad, padAxis, slice } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';

type Value = Tensor | number;

export * from '../kernels/movement.js';
export { run };

/** The real dtype of a tensor's precision. */
export const floatTypeOf = ({ dtype }: Tensor): DType => precisionOf(dtype);

export const fill = (shape: number[], value: number, dtype: DType): Tensor =>
  run('Fill', {}, { shape, value, dtype });

/** A number takes the precision of the tensor beside it, and stays whole beside integers. */
export function toTensor(value: Value, beside: Value): Tensor {
  if (typeof value !== 'number') return value;
  if (typeof beside === 'number') return fill([], value, 'float32');
  const isWhole = beside.dtype === 'int32' && Number.isInteger(value);
  return fill([], value, isWhole ? 'int32' : floatTypeOf(beside));
}

export function cast(x: Tensor, dtype: DType): Tensor {
  return x.dtype === dtype ? x : run('Cast', { x }, { dtype });
}

/** `x` in the precision of `like`, so that a formula on `x` alone rounds no more than the op did. */
export function widened(x: Tensor, like: Tensor): Tensor {
  if (!isComplex(x.dtype)) return cast(x, floatTypeOf(like));
  return isDouble(like.dtype) ? cast(x, 'complex128') : x;
}

const unary = (kernel: string) => (x: Tensor) => run(kernel, { x });
const binary = (kernel: string) => (a: Value, b: Value) =>
  run(kernel, { a: toTensor(a, b), b: toTensor(b, a) });

export const add = binary('Add');
export const sub = binary('Sub');
export const mul = binary('Multiply');
export const div = binary('RealDiv');
export const pow = binary('Pow');
export const maximum = binary('Maximum');
export const minimum = binary('Minimum');
export const equal = binary('Equal');
export const less = binary('Less');
export const lessEqual = binary('LessEqual');
export const and = binary('LogicalAnd');

export const neg = unary('Neg');
export const square = unary('Square');
export const rsqrt = unary('Rsqrt');
export const exp = unary('Exp');
export const round = unary('Round');

export const conj = (x: Tensor): Tensor => (isComplex(x.dtype) ? run('Conj', { x }) : x);
export const real = (input: Tensor): Tensor => run('Real', { input });
export const imag = (input: Tensor): Tensor => run('Imag', { input });

export function where(condition: Tensor, t: Value, e: Value): Tensor {
  return run('Select', { condition, t: toTensor(t, e), e: toTensor(e, t) });
}

export function timesI(x: Tensor): Tensor {
  return run('Complex', { real: neg(imag(x)), imag: real(x) });
}

export const replaceZeros = (x: Tensor, value: number): Tensor => where(equal(x, 0), value, x);

/** `a / b`, and 0 where the real `b` is 0. */
export function divOrZero(a: Tensor, b: Tensor): Tensor {
  return div(a, replaceZeros(b, Number.POSITIVE_INFINITY));
}

export const zerosLike = (x: Tensor): Tensor => fill(x.shape, 0, 'float32');

/** Core's cannot broadcast to an empty shape. */
export function broadcastTo(x: Tensor, shape: number[]): Tensor {
  return util.arraysEqual(x.shape, shape) ? x : add(x, fill(shape, 0, 'float32'));
}

export const sum = (x: Tensor, axis: number[]): Tensor =>
  run('Sum', { x }, { axis, keepDims: true });

/** Undoes broadcasting from `shape`. */
export function sumTo(x: Tensor, shape: number[]): Tensor {
  if (util.arraysEqual(x.shape, shape)) return x;
  const axes = [...x.shape.keys()].filter((i) => x.shape[i] !== (shape.at(i - x.rank) ?? 1));
  return reshape(axes.length > 0 ? sum(x, axes) : x, shape);
}

/** Crops or zero-pads the end of every axis. */
export function resize(x: Tensor, shape: number[]): Tensor {
  const size = shape.map((extent, axis) => Math.min(extent, x.shape[axis]));
  const origin = shape.map(() => 0);
  const paddings = shape.map((extent, axis) => [0, extent - size[axis]]);
  return pad(slice(x, origin, size), paddings);
}

export function resizeLast(x: Tensor, length: number): Tensor {
  return resize(x, x.shape.with(-1, length));
}

/** `count` integers from `start`. */
export function integers(count: number, start = 0, step = 1): Tensor {
  return run('Range', {}, { start, stop: start + count * step, step, dtype: 'int32' });
}

export function gather(x: Tensor, indices: Tensor, axis = 0, batchDims = 0): Tensor {
  return run('GatherV2', { x, indices }, { axis, batchDims });
}

/** Like `gather`, but a negative index reads zeros. */
export function gatherOrZero(x: Tensor, indices: Tensor, axis = 0, batchDims = 0): Tensor {
  return gather(padAxis(x, axis, 1, 0), maximum(add(indices, 1), 0), axis, batchDims);
}

/** Rows with a negative id are dropped. */
export function segmentSum(x: Tensor, segmentIds: Tensor, numSegments: number): Tensor {
  return run('UnsortedSegmentSum', { x, segmentIds }, { numSegments });
}

/** The adjoint of `gather` from a tensor of `shape`. Neither axis count may be negative. */
export function scatterAdd(
  values: Tensor,
  indices: Tensor,
  shape: number[],
  axis: number,
  batchDims = 0,
): Tensor {
  const sizeOf = (from: number, to?: number) => util.sizeFromShape(shape.slice(from, to));
  const [batches, slices, length] = [sizeOf(0, batchDims), sizeOf(batchDims, axis), shape[axis]];
  const picks = util.sizeFromShape(indices.shape.slice(batchDims));
  const starts = reshape(mul(integers(batches * slices), length), [batches, slices, 1]);
  const ids = add(starts, reshape(indices, [batches, 1, picks]));
  const rows = reshape(values, [batches, slices, picks, sizeOf(axis + 1)]);
  return reshape(segmentSum(rows, ids, batches * slices * length), shape);
}
