// The labels of an einsum equation, from its one parser in src/ops/network/einsum_equation.cpp.
import type { Tensor } from '@tensorflow/tfjs-core';
import { activeBackend } from '../current_backend.js';
import { run } from '../tfjs/engine.js';

/** The character code of a letter, or a smaller number for an axis under an ellipsis. */
export type Label = number;

/** A tensor with a label for each axis. */
export interface Term {
  tensor: Tensor;
  labels: Label[];
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

export const distinct = (labels: Label[]): Label[] => [...new Set(labels)];
export const labelsOf = (terms: Term[]): Label[] => terms.flatMap(({ labels }) => labels);

/** How a message refers to a label. */
export function nameOf(label: Label): string {
  const character = String.fromCharCode(label);
  return LETTERS.includes(character) ? `'${character}'` : "an axis of '...'";
}

function parse(equation: string, ranks: number[]): Label[] {
  const { caller } = activeBackend('einsum');
  try {
    return caller.callByName('einsumLabels', { equation, ranks });
  } catch (error) {
    throw new Error((error as Error).message.replace(/^(einsumLabels: )?/, 'einsum: '));
  }
}

/** Gives each axis of the operands and of the output its label. */
export function labelAxes(equation: string, operands: Tensor[]): [terms: Term[], output: Label[]] {
  const ranks = operands.map(({ rank }) => rank);
  const labels = parse(equation, ranks);
  const terms = operands.map((tensor) => ({ tensor, labels: labels.splice(0, tensor.rank) }));
  return [terms, labels];
}

/** Runs the Einsum kernel, which takes one or two terms, and no label twice in one of them. */
export function runEinsum(terms: Term[], output: Label[]): Tensor {
  const all = distinct(labelsOf(terms));
  const spell = (labels: Label[]) => labels.map((label) => LETTERS[all.indexOf(label)]).join('');
  const equation = `${terms.map(({ labels }) => spell(labels)).join()}->${spell(output)}`;
  const operands = terms.map(({ tensor }) => tensor);
  return run('Einsum', operands, { equation });
}
