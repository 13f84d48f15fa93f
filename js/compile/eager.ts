// Running the function itself, with the ownership of results that a replay has.
import { Tensor, tidy } from '@tensorflow/tfjs-core';
import { belongsToCurrentScope, run } from '../tfjs/engine.js';
import { mapTensors } from './structure.js';

export interface Outcome {
  result: unknown;
  /** The tensors in `result`. Each is new, and there once. */
  tensors: Tensor[];
}

let depth = 0;

/** Whether a compiled function's own code is running. */
export const isInCompiledFunction = (): boolean => depth > 0;

/** A result that is neither a tensor, an array nor a plain object is returned as it is, every time. */
function checkConstant(result: unknown): void {
  if (result instanceof Promise) throw new Error('compile: the function must be synchronous.');
  if (typeof result !== 'object' || result === null || ArrayBuffer.isView(result)) return;
  const isCollection = result instanceof Map || result instanceof Set;
  const members = isCollection ? [...result.values()] : Object.values(result);
  if (!members.some((x) => x instanceof Tensor && belongsToCurrentScope(x))) return;
  throw new Error(
    `compile: the function must return tensors in arrays or plain objects, not in a ${result.constructor.name}.`,
  );
}

/** Frees the intermediates, and clones each result that is not simply the caller's to dispose. */
export function runEagerly(call: () => unknown): Outcome {
  const tensors = new Set<Tensor>();
  const own = (x: Tensor) => {
    const owned = belongsToCurrentScope(x) && !tensors.has(x) ? x : run('Identity', { x });
    tensors.add(owned);
    return owned;
  };
  let result: unknown;
  depth++;
  try {
    tidy(() => {
      result = mapTensors(call(), own, checkConstant);
      return [...tensors];
    });
  } finally {
    depth--;
  }
  return { result, tensors: [...tensors] };
}
