// Kernels that copy or add up elements at places which integer tensors give.
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { full, zeros } from '../api/create.js';
import { equal, less, where } from '../api/logic.js';
import { div, maximum, mul } from '../api/math.js';
import { gather } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import type { Inputs } from '../tfjs/tape.js';
import { axisOf, type Numbers } from './attributes.js';
import { sumTo } from './broadcast.js';
import { copying } from './movement.js';
import type { Rule, Rules } from './rule.js';
import { gatherOrZero, scatterAdd, segmentSum } from './scatter.js';

const gathering: Rule<{ axis?: Numbers; batchDims?: number }> = ({ inputs, attrs, dy }) => {
  const { x, indices } = inputs;
  const axis = axisOf(attrs.axis, x.rank);
  return { x: () => scatterAdd(dy, indices, x.shape, axis, axisOf(attrs.batchDims, indices.rank)) };
};

const gatheringWeighted: Rule<{ axis?: Numbers }> = ({ inputs, attrs, dy }) => {
  const { x, indices, weights } = inputs;
  const axis = axisOf(attrs.axis, x.rank);
  const [before, after] = [x.shape.slice(0, axis), x.shape.slice(axis + 1)];
  const tableShape = [...weights.shape, ...after.map(() => 1)];
  const dyOfTaps = () => reshape(dy, [...before, weights.shape[0], 1, ...after]);
  return {
    x: () => {
      const table = reshape(weights, tableShape);
      const terms = where(equal(table, 0), 0, mul(dyOfTaps(), table));
      return scatterAdd(terms, indices, x.shape, axis);
    },
    weights: () =>
      reshape(sumTo(mul(dyOfTaps(), gather(x, indices, axis)), tableShape), weights.shape),
  };
};

const gatheringTuples: Rule = ({ inputs: { params, indices }, dy }) => ({
  params: () => {
    // The scatter ops would read a vector as tuples of one.
    const tuples = reshape(indices, [1, ...indices.shape]);
    return run('ScatterNd', { indices: tuples, updates: dy }, { shape: params.shape });
  },
});

/** The elements of `params` on which a scatter's updates land. */
function underUpdates(params: Tensor, { indices, updates }: Inputs): Tensor {
  const tuples = indices.rank < 2 ? reshape(indices, [indices.size, 1]) : indices;
  return reshape(run('GatherNd', { params, indices: tuples }), updates.shape);
}

const scattering: Rule = ({ inputs, dy }) => ({ updates: () => underUpdates(dy, inputs) });

const reducingAtTuples: Rule<{ reduction: string }> = ({ inputs, attrs, y, dy }) => {
  if (attrs.reduction === 'mul') {
    throw new Error("TensorScatterReduce: the reduction 'mul' has no gradient");
  }
  if (attrs.reduction === 'add') {
    return { tensor: () => dy, updates: () => underUpdates(dy, inputs) };
  }
  // All the values that equal an extreme share its gradient.
  const isKept = equal(inputs.tensor, y);
  const isTaken = equal(inputs.updates, underUpdates(y, inputs));
  const [tensor, updates] = [isKept, isTaken].map((x) => run('Cast', { x }, { dtype: 'int32' }));
  const ties = run('TensorScatterReduce', { ...inputs, tensor, updates }, { reduction: 'add' });
  const share = div(dy, maximum(ties, 1));
  return {
    tensor: () => where(isKept, share, 0),
    updates: () => where(isTaken, underUpdates(share, inputs), 0),
  };
};

const topK: Rule = ({ inputs: { x }, ys: [, positions], dy }) => ({
  x: () => scatterAdd(dy, positions, x.shape, x.rank - 1, x.rank - 1),
});

const summingSegments: Rule = ({ inputs: { segmentIds }, dy }) => ({
  x: () => gatherOrZero(dy, segmentIds),
});

const sparseSegmentSum: Rule = ({ inputs: { data, indices, segmentIds }, dy }) => ({
  data: () => segmentSum(gather(dy, segmentIds), indices, data.shape[0]),
});

const sparseSegmentMean: Rule = (call) => {
  const { inputs, dy } = call;
  const { segmentIds } = inputs;
  const counts = segmentSum(full(segmentIds.shape, 1, 'int32'), segmentIds, dy.shape[0]);
  // No row reads an empty segment, but its 0 / 0 would reach a gradient of higher order.
  const divisors = where(less(0, counts), counts, 1);
  const column = dy.shape.map((extent, axis) => (axis === 0 ? extent : 1));
  return sparseSegmentSum({ ...call, dy: div(dy, reshape(divisors, column)) });
};

const bincount: Rule<{ size: number; binaryOutput?: boolean }> = ({ inputs, attrs, dy }) => ({
  weights: () => {
    const { x, weights } = inputs;
    if (attrs.binaryOutput || weights.size === 0) return zeros(weights.shape);
    const bins = where(less(x, attrs.size), x, -1);
    return reshape(gatherOrZero(dy, bins, dy.rank - 1, dy.rank - 1), weights.shape);
  },
});

export const INDEXING: Rules = {
  WeightedGather: gatheringWeighted,
  TensorScatterReduce: reducingAtTuples,
};

export const SHAPE_ONLY_INDEXING: Rules = {
  GatherV2: gathering,
  GatherNd: gatheringTuples,
  ScatterNd: scattering,
  TopK: topK,
  UnsortedSegmentSum: summingSegments,
  SparseSegmentSum: sparseSegmentSum,
  SparseSegmentMean: sparseSegmentMean,
  Bincount: bincount,
  DenseBincount: bincount,
  TensorScatterUpdate: copying(['tensor', 'updates']),
  SparseToDense: copying(['sparseValues', 'defaultValue']),
  SparseFillEmptyRows: copying(['values', 'defaultValue'], 1),
  RaggedGather: copying(['paramsDenseValues'], -1),
  RaggedTensorToTensor: copying(['values', 'defaultValue']),
};
