// Makes tfjs-core, which knows neither float64 nor complex128, carry tensors of those dtypes.
import { type DataId, Tensor, type TensorInfo, util } from '@tensorflow/tfjs-core';
import { bytesPerElement, type DType, isComplex, isDouble } from '../dtypes.js';
import { formatTensor } from '../format.js';
import { internals } from './internals.js';

/**
 * A tensor with a double dtype. The engine cannot count the bytes of one, so it tracks `carrier`
 * instead: an int32 tensor with the same data, ids and number of bytes.
 */
class DoubleTensor extends Tensor {
  /** Missing only while the base class is being constructed. */
  declare carrier?: Tensor;

  constructor(shape: number[], dtype: DType, dataId: DataId) {
    const words = bytesPerElement(dtype) / 4;
    const carrier = internals().makeTensorFromTensorInfo({
      dataId,
      shape: [...shape, words],
      dtype: 'int32',
    });
    super(shape, dtype, dataId, carrier.id);
    this.carrier = carrier;
  }

  override dispose(): void {
    this.carrier?.dispose();
  }

  /** Complex values are interleaved along the last axis. */
  override arraySync(): ReturnType<Tensor['arraySync']> {
    const values = this.dataSync();
    if (this.rank === 0 && isComplex(this.dtype)) return Array.from(values);
    return util.toNestedArray(this.shape, values, isComplex(this.dtype));
  }

  override async array(): ReturnType<Tensor['array']> {
    return this.arraySync();
  }

  override toString(verbose = false): string {
    return formatTensor(this.dataSync(), this.shape, this.dtype, verbose);
  }
}

// The engine sets these fields on the tensor that it tracks, so they are forwarded to the carrier.
for (const key of ['kept', 'scopeId', 'isDisposedInternal'] as const) {
  Object.defineProperty(DoubleTensor.prototype, key, {
    get(this: DoubleTensor) {
      return this.carrier && Reflect.get(this.carrier, key);
    },
    set(this: DoubleTensor, value: unknown) {
      if (this.carrier) Reflect.set(this.carrier, key, value);
    },
  });
}

/** Gives double tensors a method that calls `f(this, ...)`. It hides tfjs's chained op of that name. */
export function addDoubleMethod<Args extends unknown[]>(
  name: string,
  f: (x: Tensor, ...args: Args) => Tensor,
): void {
  Object.defineProperty(DoubleTensor.prototype, name, {
    value(this: Tensor, ...args: Args) {
      return f(this, ...args);
    },
    configurable: true,
    writable: true,
  });
}

/**
 * Refuses a variable of doubles early. The engine would register and count it before failing, and
 * so leak it.
 */
export function refuseDoubleVariables(): void {
  const host = internals();
  const makeVariable = host.makeVariable.bind(host);
  host.makeVariable = (initialValue, trainable, name, dtype) => {
    const wanted = dtype ?? initialValue.dtype;
    if (isDouble(wanted)) throw new Error(`variable: tfjs has no variables of dtype ${wanted}.`);
    return makeVariable(initialValue, trainable, name, dtype);
  };
}

/** What a kernel returns for new data. The engine passes a finished tensor through as it is. */
export function outputOf(dataId: DataId, shape: number[], dtype: DType): TensorInfo {
  return isDouble(dtype) ? new DoubleTensor(shape, dtype, dataId) : { dataId, shape, dtype };
}

/** Turns a kernel's output into a tracked tensor, as the engine does. */
export const trackedTensor = (output: TensorInfo): Tensor =>
  isDouble(output.dtype) ? (output as Tensor) : internals().makeTensorFromTensorInfo(output);

/** A tracked tensor for new data, outside a kernel. */
export const tensorOf = (dataId: DataId, shape: number[], dtype: DType): Tensor =>
  trackedTensor(outputOf(dataId, shape, dtype));
