// Kernels that copy elements to places which their attributes fix.
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { listOf } from '../api/axes.js';
import { zeros } from '../api/create.js';
import { sub } from '../api/math.js';
import { pad, slice, transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { axesOf, axisOf, type Numbers } from './attributes.js';
import { sumTo } from './broadcast.js';
import { eachInput, type Rule, type Rules } from './rule.js';
import { integers, segmentSum } from './scatter.js';

/**
 * The rule for a kernel that only copies elements from the inputs `sources` to its output number
 * `output`. Running the kernel on the elements' indices shows where each output element came from,
 * and so where its gradient goes.
 */
export function copying(sources: string[], output = 0): Rule {
  return ({ kernel, inputs, attrs, dys }) =>
    eachInput(inputs, ({ shape, size }, name) => {
      const numbered = { ...inputs, [name]: reshape(integers(size, 1), shape) };
      for (const other of sources) {
        if (other !== name) numbered[other] = zeros(inputs[other].shape, 'int32');
      }
      const outputs = run<Tensor | Tensor[]>(kernel, numbered, attrs);
      // The indices start at 1 and the other sources are 0, so those become segment -1, which is
      // dropped.
      const ids = sub([outputs].flat().at(output) as Tensor, 1);
      return reshape(segmentSum(dys.at(output) as Tensor, ids, size), shape);
    });
}

/** For a kernel whose gradients come all at once, in the order of its inputs. */
const inOrder = (parts: Tensor[]) => Object.fromEntries(parts.map((part, i) => [i, () => part]));

const reshaping: Rule = ({ inputs, dy }) => eachInput(inputs, ({ shape }) => reshape(dy, shape));

/** For a kernel that is its own inverse. */
const flipping: Rule = ({ kernel, inputs, attrs, dy }) =>
  eachInput(inputs, (_, name) => run(kernel, { [name]: dy }, attrs));

const transposing: Rule<{ perm: Numbers }> = ({ attrs, dy }) => {
  const perm = axesOf(attrs.perm, dy.rank);
  const inverse = perm.map((_, axis) => perm.indexOf(axis));
  return { x: () => transpose(dy, inverse) };
};

type AlongAxis = Rule<{ axis?: Numbers }>;

const concatenating: AlongAxis = ({ inputs, attrs, dy }) => {
  const axis = axisOf(attrs.axis, dy.rank);
  const numOrSizeSplits = Object.values(inputs).map(({ shape }) => shape[axis]);
  return inOrder(run<Tensor[]>('SplitV', { x: dy }, { numOrSizeSplits, axis }));
};
const splitting: AlongAxis = ({ attrs, dys }) => ({ x: () => run('Concat', dys, attrs) });
const stacking: AlongAxis = ({ attrs, dy }) =>
  inOrder(run<Tensor[]>('Unpack', { value: dy }, attrs));
const unstacking: AlongAxis = ({ attrs, dys }) => ({ value: () => run('Pack', dys, attrs) });

const slicing: Rule<{ begin: Numbers }> = ({ inputs: { x }, attrs, dy }) => {
  const begin = listOf(attrs.begin);
  const paddings = x.shape.map((extent, axis) => {
    const before = begin[axis] ?? 0;
    return [before, extent - before - dy.shape[axis]];
  });
  return { x: () => pad(dy, paddings) };
};

const padding: Rule<{ paddings: number[][] }> = ({ inputs: { x }, attrs, dy }) => {
  const begin = attrs.paddings.map(([before]) => before);
  return { x: () => slice(dy, begin, x.shape) };
};

/**
 * Splits each axis of `dy` in two, for which copy it is and for the position within the copy, and
 * sums over the copies.
 */
const tiling: Rule<{ reps: Numbers }> = ({ inputs: { x }, attrs, dy }) => {
  const reps = listOf(attrs.reps);
  // Axes of length 1 are left out, to stay within the limit on rank.
  const all = x.shape.flatMap((extent, axis) => [reps[axis], extent]);
  const isKept = (_: number, i: number) => all[i] !== 1;
  const copies = all.filter(isKept);
  const one = x.shape.flatMap((extent) => [1, extent]).filter(isKept);
  return { x: () => reshape(sumTo(reshape(dy, copies), one), x.shape) };
};

export const MOVEMENT: Rules = {
  Reshape: reshaping,
  ExpandDims: reshaping,
  Transpose: transposing,
  Reverse: flipping,
  FlipLeftRight: flipping,
  Concat: concatenating,
  SplitV: splitting,
  Pack: stacking,
  Unpack: unstacking,
  Slice: slicing,
  PadV2: padding,
  MirrorPad: copying(['x']),
  Tile: tiling,
  StridedSlice: copying(['x']),
  Diag: copying(['x']),
  DepthToSpace: copying(['x']),
  SpaceToBatchND: copying(['x']),
  BatchToSpaceND: copying(['x']),
};
