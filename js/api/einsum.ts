// NumPy's einsum. The Einsum kernel takes at most two tensors, and neither broadcasts nor takes
// diagonals, so this splits an equation into steps that the kernel can run.

import { type Tensor, util } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { type DType, isComplex, isDouble } from '../dtypes.js';
import { run } from '../tfjs/engine.js';
import {
  distinct,
  type Label,
  labelAxes,
  labelsOf,
  nameOf,
  runEinsum,
  type Term,
} from './einsum_labels.js';
import { type Operand, withTensors } from './operands.js';

function fail(cause: string): never {
  throw new Error(`einsum: ${cause}.`);
}

const reshape = (x: Tensor, shape: number[]) => run('Reshape', { x }, { shape });
const cast = (x: Tensor, dtype: DType) => (x.dtype === dtype ? x : run('Cast', { x }, { dtype }));

/**
 * The length of each label. Length 1 broadcasts between operands, but a label that repeats in one
 * operand must have one length there.
 */
function lengthsOf(terms: Term[]): Map<Label, number> {
  const lengths = new Map<Label, number>();
  for (const [index, { tensor, labels }] of terms.entries()) {
    for (const [axis, label] of labels.entries()) {
      const length = tensor.shape[axis];
      const known = lengths.get(label) ?? 1;
      if (length !== tensor.shape[labels.indexOf(label)]) {
        fail(
          `the axes ${nameOf(label)} of operand ${index}, of shape [${tensor.shape}], differ in length`,
        );
      }
      if (known === 1) lengths.set(label, length);
      else if (length !== 1 && length !== known) {
        fail(
          `${nameOf(label)} has length ${length} in operand ${index}, and ${known} in an earlier one`,
        );
      }
    }
  }
  return lengths;
}

/** Casts the operands to the result's precision, so that no step rounds more. Real ones stay real. */
function promoted(terms: Term[]): Term[] {
  const dtypes = terms.map(({ tensor }): DType => tensor.dtype);
  const isWide = dtypes.some(isDouble);
  let real: DType = 'float32';
  if (isWide) real = 'float64';
  else if (dtypes.every((dtype) => dtype === 'bool')) real = 'bool';
  else if (dtypes.every((dtype) => dtype === 'bool' || dtype === 'int32')) real = 'int32';
  const complex = isWide ? 'complex128' : 'complex64';
  return terms.map(({ tensor, labels }) => ({
    tensor: cast(tensor, isComplex(tensor.dtype) ? complex : real),
    labels,
  }));
}

/** Drops the axes of length 1 that broadcast against longer ones, since the kernel cannot broadcast. */
function withoutBroadcastAxes(term: Term, lengths: Map<Label, number>): Term {
  const { tensor, labels } = term;
  const isKept = (_: unknown, axis: number) => tensor.shape[axis] === lengths.get(labels[axis]);
  if (labels.every(isKept)) return term;
  return { tensor: reshape(tensor, tensor.shape.filter(isKept)), labels: labels.filter(isKept) };
}

/** Leaves one axis for each label. The diagonal of a flattened n x n matrix is every (n + 1)th value. */
function diagonalOf(term: Term): Term {
  const { tensor, labels } = term;
  const second = labels.findIndex((label, axis) => labels.indexOf(label) !== axis);
  if (second < 0) return term;
  const first = labels.indexOf(labels[second]);
  const others = [...labels.keys()].filter((axis) => axis !== first && axis !== second);
  const outer = others.map((axis) => tensor.shape[axis]);
  const n = tensor.shape[first];

  const moved = run('Transpose', { x: tensor }, { perm: [...others, first, second] });
  const flat = reshape(moved, [util.sizeFromShape(outer), n * n]);
  const everyStep = { begin: [0, 0], end: flat.shape, strides: [1, n + 1] };
  const masks = { beginMask: 0, endMask: 0, ellipsisMask: 0, newAxisMask: 0, shrinkAxisMask: 0 };
  const diagonal = run('StridedSlice', { x: flat }, { ...everyStep, ...masks });
  return diagonalOf({
    tensor: reshape(diagonal, [...outer, n]),
    labels: [...others, first].map((axis) => labels[axis]),
  });
}

/** The product of two terms, element by element, with the axes `labels`. */
function broadcastProduct(pair: Term[], labels: Label[]): Term {
  const [a, b] = pair.map(({ tensor, labels: own }) => {
    const axes = labels.map((label) => own.indexOf(label));
    const moved = run('Transpose', { x: tensor }, { perm: axes.filter((axis) => axis >= 0) });
    return reshape(
      moved,
      axes.map((axis) => (axis < 0 ? 1 : tensor.shape[axis])),
    );
  });
  return { tensor: run('Multiply', { a, b }), labels };
}

/** Multiplies one or two terms, and sums over the labels that `output` lacks. */
function contract(terms: Term[], output: Label[]): Term {
  const all = distinct(labelsOf(terms));
  // The kernel would make these a batch of tiny matrix products, which is many times slower.
  const isElementwise =
    all.length === output.length || terms.every(({ labels }) => labels.length === all.length);
  const factors = terms.length === 2 && isElementwise ? [broadcastProduct(terms, all)] : terms;
  const sum = runEinsum(factors, output);
  // In NumPy a sum of booleans is their "or".
  return { tensor: terms[0].tensor.dtype === 'bool' ? cast(sum, 'bool') : sum, labels: output };
}

/** A greedy order: contracts the pair that takes fewest products, and leaves outer products last. */
function contractBestPair(terms: Term[], output: Label[], lengths: Map<Label, number>): Term[] {
  const sizeOf = (labels: Label[]) =>
    util.sizeFromShape(labels.map((label) => lengths.get(label) as number));
  const pairs = terms.flatMap((a, i) => terms.slice(i + 1).map((b) => [a, b]));
  const candidates = pairs.map((pair) => {
    const [a, b] = pair;
    const rest = terms.filter((term) => !pair.includes(term));
    const needed = [...output, ...labelsOf(rest)];
    const labels = distinct(labelsOf(pair));
    const kept = labels.filter((label) => needed.includes(label));
    const isOuter = !a.labels.some((label) => b.labels.includes(label));
    return { pair, rest, kept, isOuter, products: sizeOf(labels), size: sizeOf(kept) };
  });
  const [best] = candidates.sort(
    (p, q) => Number(p.isOuter) - Number(q.isOuter) || p.products - q.products || p.size - q.size,
  );
  return [contract(best.pair, best.kept), ...best.rest];
}

/** As `numpy.einsum`: with an ellipsis, broadcasting, repeated labels and an optional `->`. */
export const einsum = /* @__PURE__ */ checked(
  'einsum(equation, ...operands)',
  (equation: string, ...operands: Operand[]): Tensor => {
    if (typeof equation !== 'string')
      fail("the equation comes first, as in einsum('ij,j->i', a, b)");
    return withTensors('einsum', operands, (tensors) => {
      const text = tensors.findIndex(({ dtype }) => dtype === 'string');
      if (text >= 0) fail(`operand ${text} is a string tensor`);
      const [given, output] = labelAxes(equation, tensors);
      const lengths = lengthsOf(given);
      let terms = promoted(given).map((term) => diagonalOf(withoutBroadcastAxes(term, lengths)));
      while (terms.length > 2) terms = contractBestPair(terms, output, lengths);
      return contract(terms, output).tensor;
    });
  },
);
