import {
  backend_util,
  concat,
  gather,
  reshape,
  scalar,
  stack,
  type Tensor,
  unstack,
  zeros,
} from '@tensorflow/tfjs-core';
import { add, integers, padAxis, run, sub } from './ops.js';
import { eachInput, type Rule, type Rules } from './rule.js';

const one = (): Tensor => scalar(1, 'int32');

/**
 * For any kernel that only copies the elements of the inputs named. Running it on their serial
 * numbers tells where each output element came from, and so where its gradient goes.
 */
function copying(...sources: string[]): Rule {
  return ({ kernel, inputs, attrs, dy }) =>
    eachInput(inputs, ({ shape, size }, name) => {
      const numbered = { ...inputs, [name]: reshape(integers(size, 1), shape) };
      for (const other of sources) {
        if (other !== name) numbered[other] = zeros(inputs[other].shape, 'int32');
      }
      // Padding and the other sources become segment -1, which is dropped.
      const segmentIds = sub(run(kernel, numbered, { ...attrs, constantValue: 0 }), one());
      return reshape(
        run('UnsortedSegmentSum', { x: dy, segmentIds }, { numSegments: size }),
        shape,
      );
    });
}

/** For a kernel whose gradients come all at once, in the order of its inputs. */
const inOrder = (parts: Tensor[]) => Object.fromEntries(parts.map((part, i) => [i, () => part]));

const reshaping: Rule = ({ inputs, dy }) => eachInput(inputs, ({ shape }) => reshape(dy, shape));

const transposing: Rule<{ perm: number[] }> = ({ attrs, dy }) => ({
  x: () => run('Transpose', { x: dy }, { perm: backend_util.getUndoAxesPermutation(attrs.perm) }),
});

type AlongAxis = Rule<{ axis?: number }>;

const concatenating: AlongAxis = ({ inputs, attrs: { axis = 0 }, dy }) => {
  const numOrSizeSplits = Object.values(inputs).map(({ shape }) => shape.at(axis));
  return inOrder(run<Tensor[]>('SplitV', { x: dy }, { numOrSizeSplits, axis }));
};
const splitting: AlongAxis = ({ attrs, dys }) => ({ x: () => concat(dys, attrs.axis) });
const stacking: AlongAxis = ({ attrs, dy }) => inOrder(unstack(dy, attrs.axis));
const unstacking: AlongAxis = ({ attrs, dys }) => ({ value: () => stack(dys, attrs.axis) });

const scattering: Rule = ({ inputs: { indices, updates }, dy }) => ({
  updates: () => {
    const tuples = indices.rank < 2 ? reshape(indices, [indices.size, 1]) : indices;
    return reshape(run('GatherNd', { params: dy, indices: tuples }), updates.shape);
  },
});

/** Rows with a negative segment were dropped, so they read a row of zeros. */
const summingSegments: Rule = ({ inputs: { segmentIds }, dy }) => ({
  x: () => {
    const rows = run('Maximum', { a: add(segmentIds, one()), b: scalar(0, 'int32') });
    return gather(padAxis(dy, 0, 1, 0), rows);
  },
});

export const MOVEMENT: Rules = {
  Reshape: reshaping,
  ExpandDims: reshaping,
  Transpose: transposing,
  Concat: concatenating,
  SplitV: splitting,
  Pack: stacking,
  Unpack: unstacking,
  ScatterNd: scattering,
  UnsortedSegmentSum: summingSegments,
  Reverse: copying('x'),
  Slice: copying('x'),
  StridedSlice: copying('x'),
  Tile: copying('x'),
  PadV2: copying('x'),
  MirrorPad: copying('x'),
  Diag: copying('x'),
  DepthToSpace: copying('x'),
  SpaceToBatchND: copying('x'),
  BatchToSpaceND: copying('x'),
  GatherV2: copying('x'),
  GatherNd: copying('params'),
  TensorScatterUpdate: copying('tensor', 'updates'),
  SparseToDense: copying('sparseValues', 'defaultValue'),
};
