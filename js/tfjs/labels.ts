// A tensor's `dtype` is only a label, which can differ from the dtype of its stored data. tfjs's
// tape accepts only float32 gradients, so complex and double ones are labelled float32 while it
// holds them. Kernels still compute in the stored dtype.
import type { Tensor } from '@tensorflow/tfjs-core';
import { type DType, isComplex, isDouble } from '../dtypes.js';
import { tensorOf } from './doubles.js';
import { internals } from './internals.js';

const hiddenDTypes = new WeakMap<Tensor, DType>();

/** Whether a dtype is one that core's gradients and its tape cannot handle. */
export const isComplexOrDouble = (dtype: DType): boolean => isComplex(dtype) || isDouble(dtype);

export const isMislabelled = (x: Tensor): boolean => hiddenDTypes.has(x);
export const trueDType = (x: Tensor): DType => hiddenDTypes.get(x) ?? x.dtype;

/** The dtype in which a kernel reads data, given its tensor's label and what the backend stores. */
export function dtypeToRead(label: DType, stored: DType): DType {
  // For other data the label decides, because the cpu backend casts int32 to float32 by changing
  // only the label.
  return isComplexOrDouble(stored) ? stored : label;
}

/** A new tensor on the same data, with this label. */
export function relabelled(x: Tensor, label: DType): Tensor {
  internals().backendInstance?.incRef(x.dataId);
  const y = tensorOf(x.dataId, x.shape, label);
  if (label !== trueDType(x)) hiddenDTypes.set(y, trueDType(x));
  return y;
}
