// The tape accepts only float32 gradients, so complex ones cross it labelled as float32. The backend
// computes by the dtype that it stores, whatever the label.
import type { DataType, Tensor } from '@tensorflow/tfjs-core';
import { type DType, isComplex } from '../dtypes.js';
import { internals } from './internals.js';

const mislabelled = new WeakSet<Tensor>();

export const isMislabelled = (x: Tensor): boolean => mislabelled.has(x);
export const holdsComplex = (x: Tensor): boolean => x.dtype === 'complex64' || mislabelled.has(x);

/** The dtype in which a kernel reads data, given its tensor's label and what the backend stores. */
export function dtypeToRead(label: DType, stored: DType): DType {
  // Otherwise the label is right: the cpu backend casts int32 to float32 by changing only that.
  return isComplex(stored) ? stored : label;
}

/** A new tensor on the same data, with this label. */
export function relabelled(x: Tensor, label: DataType): Tensor {
  const { dataId, shape } = x;
  internals().backendInstance?.incRef(dataId);
  const y = internals().makeTensorFromTensorInfo({ dataId, shape, dtype: label });
  if (holdsComplex(x) && label !== 'complex64') mislabelled.add(y);
  return y;
}
