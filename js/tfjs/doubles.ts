// Makes tfjs-core, which knows neither float64 nor complex128, carry tensors of those dtypes.
import { type DataId, type DataType, Tensor, type TensorInfo, util } from '@tensorflow/tfjs-core';
import { bytesPerElement, type DType, isComplex, isDouble } from '../dtypes.js';
import { internals } from './internals.js';

/** Reports the true dtype, while the engine tracks an int32 tensor of the same bytes and ids. */
class DoubleTensor extends Tensor {
  constructor(shape: number[], dtype: DType, dataId: DataId) {
    const words = bytesPerElement(dtype) / 4;
    const carrier = internals().makeTensorFromTensorInfo({
      dataId,
      shape: [...shape, words],
      dtype: 'int32',
    });
    super(shape, dtype as DataType, dataId, carrier.id);
    for (const key of ['kept', 'scopeId', 'isDisposedInternal']) {
      Object.defineProperty(this, key, {
        get: () => Reflect.get(carrier, key),
        set: (value) => Reflect.set(carrier, key, value),
      });
    }
    Object.defineProperty(this, 'dispose', { value: () => carrier.dispose() });
  }

  override arraySync(): ReturnType<Tensor['arraySync']> {
    return util.toNestedArray(this.shape, this.dataSync(), isComplex(this.dtype));
  }

  override async array(): ReturnType<Tensor['array']> {
    return this.arraySync();
  }

  override toString(verbose = false): string {
    const dtype = isComplex(this.dtype) ? 'complex64' : 'float32';
    const lookalike = { shape: this.shape, dtype, dataSync: () => this.dataSync() };
    return Tensor.prototype.toString.call(lookalike, verbose).replace(dtype, this.dtype);
  }

  override variable(): never {
    throw new Error(`variable: tfjs has no variables of dtype ${this.dtype}.`);
  }
}

/** What a kernel returns for new data. The engine passes a finished tensor through as it is. */
export function outputOf(dataId: DataId, shape: number[], dtype: DType): TensorInfo {
  return isDouble(dtype)
    ? new DoubleTensor(shape, dtype, dataId)
    : { dataId, shape, dtype: dtype as DataType };
}

/** A tracked tensor for new data, outside a kernel. */
export function tensorOf(dataId: DataId, shape: number[], dtype: DType): Tensor {
  const output = outputOf(dataId, shape, dtype);
  return isDouble(dtype) ? (output as Tensor) : internals().makeTensorFromTensorInfo(output);
}
