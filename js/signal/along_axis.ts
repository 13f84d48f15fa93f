import type { Tensor } from '@tensorflow/tfjs-core';
import { axisOf } from '../api/axes.js';
import { transpose } from '../kernels/movement.js';

/**
 * Applies `work`, which goes along the last axis, along `axis` of the signal. The last axes of a
 * filter's state, and of each result, match those of the signal.
 */
export function alongAxis<Result extends Tensor | Tensor[]>(
  caller: string,
  axis: number | undefined,
  tensors: Tensor[],
  work: (...swapped: Tensor[]) => Result,
): Result {
  const [signal, state] = tensors;
  const fromEnd = axis === undefined ? -1 : axisOf(caller, signal, axis) - signal.rank;
  if (fromEnd === -1) return work(...tensors);

  if (state && state.rank < signal.rank)
    throw new Error(
      `${caller}: a state of shape [${state.shape}] lacks some of the signal's ${signal.rank} axes.`,
    );
  const swap = (x: Tensor) =>
    transpose(x, [...x.shape.keys()].with(fromEnd, x.rank - 1).with(-1, x.rank + fromEnd));
  try {
    const result: Tensor | Tensor[] = work(...tensors.map(swap));
    return (Array.isArray(result) ? result.map(swap) : swap(result)) as Result;
  } catch (error) {
    if (error instanceof Error && /state must|its shape/.test(error.message))
      error.message += ` (The signal's axis ${axis} is swapped with the last here.)`;
    throw error;
  }
}
