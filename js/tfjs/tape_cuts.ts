// A comparison or a rounding to integers passes no gradient, so its node is cut from its inputs.
// Passing zeros on instead would turn them into NaN at any infinite slope further back.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Inputs, TapeNode } from './internals.js';

const cutInputs = new WeakMap<TapeNode, Inputs>();

export function cut(node: TapeNode): void {
  cutInputs.set(node, node.inputs);
  node.inputs = {};
}

/** The ids of the tensors that `y` was computed from, through cut nodes too. */
export function sourcesOf(y: Tensor, tape: TapeNode[]): Set<number> {
  const ids = new Set([y.id]);
  for (const node of tape.toReversed()) {
    if (!node.outputs.some(({ id }) => ids.has(id))) continue;
    for (const x of Object.values(cutInputs.get(node) ?? node.inputs)) if (x) ids.add(x.id);
  }
  return ids;
}
