// Running the function itself, with the ownership of results that a replay has.
import { Tensor, tidy } from '@tensorflow/tfjs-core';
import { belongsToCurrentScope, currentScope, nextTensorId, run } from '../tfjs/engine.js';
import { KeptResults } from './kept_results.js';
import { argumentsOf, mapTensors } from './structure.js';

export interface Outcome {
  result: unknown;
  /** The tensors in `result`. Each is new, and appears only once. */
  tensors: Tensor[];
}

let depth = 0;

/** Whether a compiled function's own code is running. */
export const isInCompiledFunction = (): boolean => depth > 0;

/** A result that is neither a tensor, an array nor a plain object is returned as it is, every time. */
function checkConstant(caller: string, result: unknown): void {
  if (result instanceof Promise) throw new Error(`${caller}: the function must be synchronous.`);
  if (typeof result !== 'object' || result === null || ArrayBuffer.isView(result)) return;
  const isCollection = result instanceof Map || result instanceof Set;
  const members = isCollection ? [...result.values()] : Object.values(result);
  if (!members.some((x) => x instanceof Tensor && belongsToCurrentScope(x))) return;
  throw new Error(
    `${caller}: the function must return tensors in arrays or plain objects, not in a ${result.constructor.name}.`,
  );
}

/** A user's function, which gives the caller results to dispose as a replay does. */
export class EagerFunction {
  private readonly kept = new KeptResults();

  constructor(
    private readonly fn: (...args: unknown[]) => unknown,
    private readonly caller: string,
  ) {}

  /** Frees the intermediates, and clones each result that is not simply the caller's to dispose. */
  run(args: unknown[]): Outcome {
    const { fn, kept } = this;
    const [firstNewId, callerScope] = [nextTensorId(), currentScope()];
    const seen = new Set<Tensor>();
    const tensors: Tensor[] = [];
    const owned = (x: Tensor) => {
      if (seen.has(x)) return run('Identity', { x });
      if (x.kept && x.id > firstNewId)
        return kept.resultFor(x, tensors.length, argumentsOf(args).signature, callerScope);
      return belongsToCurrentScope(x) ? x : run('Identity', { x });
    };
    const handOver = (x: Tensor) => {
      const result = owned(x);
      seen.add(x);
      tensors.push(result);
      return result;
    };
    let result: unknown;
    depth++;
    try {
      tidy(() => {
        result = mapTensors(fn(...args), handOver, (other) => checkConstant(this.caller, other));
        return tensors;
      });
    } finally {
      depth--;
    }
    return { result, tensors };
  }
}
