// Core's `array` and `arraySync` give only the real part of a complex scalar.
import { Tensor } from '@tensorflow/tfjs-core';
import { internals } from './internals.js';

/** Makes them give `[re, im]` for the tensors on a backend that `isOurs` accepts. Call it once. */
export function fixComplexScalars(isOurs: (backend: unknown) => boolean): void {
  const isComplexScalar = ({ dtype, rank, dataId }: Tensor) =>
    dtype === 'complex64' &&
    rank === 0 &&
    isOurs(internals().state.tensorInfo.get(dataId)?.backend);
  const { array, arraySync } = Tensor.prototype;
  Tensor.prototype.arraySync = function (this: Tensor) {
    return isComplexScalar(this) ? Array.from(this.dataSync()) : arraySync.call(this);
  };
  Tensor.prototype.array = async function (this: Tensor) {
    return isComplexScalar(this) ? this.arraySync() : array.call(this);
  };
}
