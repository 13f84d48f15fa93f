// ONNX's integer types, on tensors of int32 and float64. Up to 32 bits, they wrap around at their
// own width. Those of 64 are computed in float64, and a result that it might have rounded is an Error.
import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import { less, where } from '../api/logic.js';
import { abs, add, floor, mod, mul, sign, sub } from '../api/math.js';
import { activeBackend } from '../current_backend.js';
import type { DType } from '../dtypes.js';
import { trackedTensor } from '../tfjs/doubles.js';
import { run } from '../tfjs/engine.js';
import { type ElementType, INT32, INT64, isFloat, isWide } from './element_types.js';
import { refuse } from './errors.js';
import { tensorOfNumbers, type Value } from './value.js';

const { MAX_SAFE_INTEGER, POSITIVE_INFINITY } = Number;

export const cast = (x: Tensor, dtype: DType): Tensor =>
  x.dtype === dtype ? x : run('Cast', { x }, { dtype });

/** Throws, in a compiled model too, unless all values are whole, finite and within the bounds. */
export function checkedWhole(
  name: string,
  x: Tensor,
  dtype: DType,
  low = -POSITIVE_INFINITY,
  high = POSITIVE_INFINITY,
): Tensor {
  const parameters = { x, dtype, low, high, name };
  return trackedTensor(
    activeBackend('run').caller.callByName<TensorInfo>('checkIntegers', parameters),
  );
}

export const truncated = (x: Tensor): Tensor => mul(sign(x), floor(abs(x)));

const has64Bits = ({ integers }: ElementType) => integers?.count === 2 ** 64;

/** Whole numbers, in int32 or float64, as ONNX's arithmetic leaves them in an integer type. */
function wrapped(x: Tensor, type: ElementType): Tensor {
  const { low, count } = type.integers ?? refuse(`it is not defined for ${type.name}`);
  if (has64Bits(type)) return low < 0 ? x : checkedWhole('a uint64', x, x.dtype, 0);
  if (x.dtype === 'float64' || isWide(type)) {
    const rest = mod(cast(x, 'float64'), count);
    const signed = where(less(rest, low + count), rest, sub(rest, count));
    return isWide(type) ? signed : cast(signed, 'int32');
  }
  if (type === INT32) return x;
  const mask = tensorOfNumbers(INT32, [count - 1], []);
  return add(run('BitwiseAnd', { a: sub(x, low), b: mask }), low);
}

/** As ONNX's Cast. */
export function converted(x: Tensor, from: ElementType, to: ElementType): Tensor {
  if (from === to) return x;
  // Infinity stands for an integer that is not held exactly.
  const isUnsure = isWide(from) && x.dtype === 'float64';
  const exact = isUnsure ? checkedWhole(`the ${from.name}`, x, 'float64') : x;
  if (!to.integers) return cast(exact, to.dtype);
  if (!isFloat(from) || !isWide(to)) return wrapped(isUnsure ? exact : cast(x, 'int32'), to);
  const whole = truncated(cast(x, 'float64'));
  return wrapped(checkedWhole(`the ${to.name}`, whole, 'float64', -(2 ** 63), 2 ** 64), to);
}

/** The result of arithmetic in float64, as the integer type. */
export function settled(x: Tensor, type: ElementType, limit = MAX_SAFE_INTEGER): Tensor {
  return wrapped(checkedWhole(`the ${type.name} result`, x, 'float64', -limit, limit), type);
}

type Formula = (...operands: Tensor[]) => Tensor;

/** For a formula of sums and products, which wraps in int32 as in any type that is no wider. */
export function inOwnWidth(type: ElementType, operands: Tensor[], formula: Formula): Tensor {
  if (isFloat(type)) return formula(...operands);
  if (has64Bits(type)) return settled(formula(...operands.map((x) => cast(x, 'float64'))), type);
  return wrapped(formula(...operands.map((x) => wrapped(x, INT32))), type);
}

/** The same where large terms may cancel, so that a small result does not show that it is exact. */
export function sumInOwnWidth(type: ElementType, operands: Tensor[], formula: Formula): Tensor {
  const sums = inOwnWidth(type, operands, formula);
  if (!has64Bits(type)) return sums;
  const bounds = inOwnWidth(INT64, operands, (...wide) => formula(...wide.map((x) => abs(x))));
  // A compiled model would drop a check whose result is not used.
  return add(sums, mul(bounds, 0));
}

/** For any other formula, whose result is truncated. */
export function inDoubles(type: ElementType, operands: Tensor[], formula: Formula): Tensor {
  if (isFloat(type)) return formula(...operands);
  const wide = operands.map((x) => settled(cast(x, 'float64'), INT64));
  return settled(truncated(formula(...wide)), type);
}

/** Tensors of one type may be held in two dtypes, which kernels that move values do not mix. */
export function inOneDType(tensors: Tensor[]): Tensor[] {
  const hasDoubles = tensors.some(({ dtype }) => dtype === 'float64');
  return hasDoubles ? tensors.map((x) => cast(x, 'float64')) : tensors;
}

/** Indices into an axis, from which negative ones count back, as int32 from 0 on. */
export function indicesInto(length: number, indices: Value): Tensor {
  if (!indices.type.integers) refuse(`indices must be integers, not ${indices.type.name}`);
  const checked = checkedWhole('an index', indices.dense(), 'int32', -length, length - 1);
  return where(less(checked, 0), add(checked, length), checked);
}

/** The dtype in which users get it: int32, unless a value does not fit. */
export function asResult(value: Value): Tensor {
  const x = value.dense();
  if (!value.type.integers || x.dtype === 'int32') return x;
  try {
    return checkedWhole('a result', x, 'int32', -(2 ** 31), 2 ** 31 - 1);
  } catch {
    return checkedWhole(`the ${value.type.name} result`, x, 'float64');
  }
}
