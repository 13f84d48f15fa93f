// The tape accepts only float32 gradients, so complex and double ones cross it labelled as float32.
// The backend computes by the dtype that it stores, whatever the label.
import type { Tensor } from '@tensorflow/tfjs-core';
import { type DType, isComplex, isDouble } from '../dtypes.js';
import { tensorOf } from './doubles.js';
import { internals } from './internals.js';

const hiddenDTypes = new WeakMap<Tensor, DType>();

/** Whether a dtype is one that core's gradients and its tape cannot handle. */
export const isBeyondCore = (dtype: DType): boolean => isComplex(dtype) || isDouble(dtype);

export const isMislabelled = (x: Tensor): boolean => hiddenDTypes.has(x);
export const trueDType = (x: Tensor): DType => hiddenDTypes.get(x) ?? x.dtype;

/** The dtype in which a kernel reads data, given its tensor's label and what the backend stores. */
export function dtypeToRead(label: DType, stored: DType): DType {
  // Otherwise the label is right: the cpu backend casts int32 to float32 by changing only that.
  return isBeyondCore(stored) ? stored : label;
}

/** A new tensor on the same data, with this label. */
export function relabelled(x: Tensor, label: DType): Tensor {
  internals().backendInstance?.incRef(x.dataId);
  const y = tensorOf(x.dataId, x.shape, label);
  if (label !== trueDType(x)) hiddenDTypes.set(y, trueDType(x));
  return y;
}
