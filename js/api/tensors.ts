// Making tensors of every dtype, and reading one value back.

import {
  tensor as coreTensor,
  type Rank,
  type Tensor,
  type TensorLike,
  util,
} from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { complexDTypeOf, type DoubleDType, type DType, isComplex, isDouble } from '../dtypes.js';
import { DTYPES } from '../runtime/protocol.js';
import { run } from '../tfjs/engine.js';
import { bytesOf } from '../transfer.js';
import type { DoubleTensor } from './double_tensor.js';
import { type Operand, runKernel, tensorFromBytes, withTensors } from './operands.js';
import { type ComplexNumber, isText, type PlainValues, parseValues, roundedTo } from './values.js';

/** The type of a tensor of dtype D. */
export type TensorOf<D extends DType, R extends Rank = Rank> = [D] extends [DoubleDType]
  ? DoubleTensor<R>
  : Tensor<R>;

function fromValues(
  values: Float64Array | readonly Float64Array[],
  shape?: readonly number[],
): DoubleTensor;
function fromValues<D extends DType = DType>(
  values: PlainValues | TensorLike,
  shape?: readonly number[],
  dtype?: D,
): TensorOf<D>;
function fromValues(
  values: PlainValues | TensorLike,
  shape?: readonly number[],
  dtype?: DType,
): Tensor {
  activeBackend('tensor');
  if (dtype === 'string' || isText(values)) {
    return coreTensor(values as TensorLike, shape ? [...shape] : undefined, dtype);
  }
  const given = parseValues('tensor', values);
  const own = given.dtype ?? 'float32';
  const type = dtype ?? (given.isComplex ? complexDTypeOf(own) : own);
  if (!DTYPES.includes(type)) throw new Error(`tensor: unknown dtype '${type}'.`);
  if (given.isComplex && !isComplex(type))
    throw new Error(`tensor: dtype ${type} cannot hold complex values.`);

  const parts = isComplex(type) ? 2 : 1;
  const numbersPerValue = given.isComplex ? 1 : parts;
  const last = given.shape.length - 1;
  const dims = [
    ...(shape ??
      given.shape.map((extent, axis) => (axis === last ? extent / numbersPerValue : extent))),
  ];
  const isShape = dims.every((extent) => Number.isInteger(extent) && extent >= 0);
  if (!isShape || util.sizeFromShape(dims) * parts !== given.flat.length) {
    throw new Error(
      `tensor: ${given.flat.length} values do not fill shape [${dims}] of dtype ${type}.`,
    );
  }
  // As in core, the rows of a nested array must be those of the shape, but for the last axis.
  const isRegrouped = given.shape.slice(0, -1).some((extent, axis) => extent !== dims[axis]);
  if (isRegrouped && !isDouble(type) && !isComplex(type)) {
    throw new Error(`tensor: values of shape [${given.shape}] do not match shape [${dims}].`);
  }
  return tensorFromBytes('tensor', bytesOf(roundedTo('tensor', given.flat, type)), dims, type);
}

/**
 * As `tf.tensor`, for any typed array too. A Float64Array or Uint32Array defaults to float64. For a
 * complex dtype the values are `{re, im}`, or numbers that are interleaved along the last axis.
 */
export const tensor = /* @__PURE__ */ checked('tensor(values, shape?, dtype?)', fromValues);

/** Broadcasts its parts; complex128 if either is float64. */
export const complex = /* @__PURE__ */ checked(
  'complex(real, imag)',
  <R extends Rank = Rank>(real: Operand, imag: Operand): Tensor<R> =>
    runKernel('complex', 'Complex', { real, imag }),
);

/** From complex to real keeps the real part. Plain numbers go straight to `dtype`. */
export const cast = /* @__PURE__ */ checked(
  'cast(x, dtype)',
  <D extends DType, R extends Rank = Rank>(x: Operand<R>, dtype: D): TensorOf<D, R> =>
    runKernel('cast', 'Cast', { x }, { dtype }, () => 'float64') as TensorOf<D, R>,
);

/** The one value of a tensor. */
export const item = /* @__PURE__ */ checked(
  'item(x)',
  (x: Operand): number | boolean | string | ComplexNumber => {
    const values = withTensors('item', [x], ([only]) => {
      if (only.size !== 1)
        throw new Error(`item: the tensor must have one value, but has shape [${only.shape}].`);
      return run('Identity', { x: only });
    });
    const [first, second] = values.dataSync<DType>();
    values.dispose();
    if (isComplex(values.dtype)) return { re: first as number, im: second as number };
    return values.dtype === 'bool' ? first !== 0 : first;
  },
);
