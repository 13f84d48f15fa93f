// What the tape has recorded, for a rule that must know how its outputs were used.
import type { Tensor } from '@tensorflow/tfjs-core';
import { internals } from './internals.js';

export interface TapeStep {
  kernel: string;
  inputs: Tensor[];
  outputs: Tensor[];
}

/** In the order in which they ran. The tensors may have been disposed. */
export const tapeSteps = (): TapeStep[] =>
  (internals().state.activeTape ?? []).map(({ kernelName, inputs, outputs }) => ({
    kernel: kernelName,
    inputs: Object.values(inputs).flat().filter(Boolean),
    outputs,
  }));
