// Watches how a function that is being recorded uses tfjs's optimisers, which keep their step count
// and settings in JavaScript.
import { Optimizer } from '@tensorflow/tfjs-core';
import { watch } from './watch.js';

/** The field behind `iterations`. */
export const STEP_COUNT = 'iterations_';

interface Counting {
  incrementIterations(): void;
}

export function countSteps(optimizer: Optimizer, steps: number): void {
  for (let step = 0; step < steps; step++) (optimizer as unknown as Counting).incrementIterations();
}

export interface OptimizerUse {
  steps: number;
  /** Whether the step count was used for anything but adding to it, as a schedule does. */
  readsCount: boolean;
}

export type OptimizerUses = Map<Optimizer, OptimizerUse>;

let uses: OptimizerUses | undefined;
let isCounting = false;
let isHooked = false;

function useOf(optimizer: Optimizer): OptimizerUse {
  const use = uses?.get(optimizer) ?? { steps: 0, readsCount: false };
  uses?.set(optimizer, use);
  return use;
}

function noteRead(optimizer: Optimizer): void {
  if (!isCounting) useOf(optimizer).readsCount = true;
}

function hook(): void {
  const prototype = Optimizer.prototype as Optimizer & Counting;
  const { incrementIterations, computeGradients } = prototype;
  const getIterations = Object.getOwnPropertyDescriptor(prototype, 'iterations')?.get;
  prototype.incrementIterations = function (this: Optimizer) {
    useOf(this).steps++;
    isCounting = true;
    incrementIterations.call(this);
    isCounting = false;
  };
  // A user's optimiser may not count its steps, but `minimize` always comes here.
  prototype.computeGradients = function (this: Optimizer, ...args) {
    useOf(this);
    return computeGradients.apply(this, args);
  };
  Object.defineProperty(prototype, 'iterations', {
    get() {
      noteRead(this);
      return getIterations?.call(this);
    },
  });
}

/**
 * Runs `work`, and adds to `found` what it does with each optimiser. A subclass may read the count's
 * field directly, which is seen only for the optimisers that are `expected`.
 */
export function watchingOptimizers<Result>(
  expected: Optimizer[],
  found: OptimizerUses,
  work: () => Result,
): Result {
  if (!isHooked) hook();
  isHooked = true;
  const restorers = expected.map((each) => watch(each, STEP_COUNT, () => noteRead(each)));
  uses = found;
  try {
    return work();
  } finally {
    uses = undefined;
    for (const undo of restorers) undo();
  }
}
