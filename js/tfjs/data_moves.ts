// How the engine moves data between backends, and writes it.
import type { DataId, KernelBackend } from '@tensorflow/tfjs-core';
import { arrayTypeOf, type DType, isComplex, isDouble, type Values } from '../dtypes.js';
import { internals } from './internals.js';

/** Moves data from another backend to this one. Returns false if no other backend has it. */
export function moveIn(backend: KernelBackend, dataId: DataId): boolean {
  const owner = internals().state.tensorInfo.get(dataId)?.backend;
  if (!owner || owner === backend) return false;
  internals().moveData(backend, dataId);
  return true;
}

/**
 * For `KernelBackend.refCount`. The engine calls that only just before it moves data out, so it is
 * the last chance to refuse a dtype that other backends cannot receive.
 */
export function checkMoveOut(dtype: DType): void {
  if (!isDouble(dtype) && !isComplex(dtype)) return;
  throw new Error(
    `A ${dtype} tensor cannot move from 'wasm' to another backend. Read its data and make a new one.`,
  );
}

/** For an unused complex output, the gradient tape writes half as many zeros as it should. */
export function withMissingZeros(values: Values, size: number, dtype: DType): Values {
  const isShort =
    isComplex(dtype) && values.length === size && !values.some((value) => value !== 0);
  return isShort ? new (arrayTypeOf(dtype))(2 * size) : values;
}
