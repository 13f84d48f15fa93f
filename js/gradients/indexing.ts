// Kernels that copy or add up elements at places which integer tensors give.
import { reshape } from '@tensorflow/tfjs-core';
import { full, zeros } from '../api/create.js';
import { less, where } from '../api/logic.js';
import { div } from '../api/math.js';
import { gather } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { axisOf, type Numbers } from './attributes.js';
import { copying } from './movement.js';
import type { Rule, Rules } from './rule.js';
import { gatherOrZero, scatterAdd, segmentSum } from './scatter.js';

const gathering: Rule<{ axis?: Numbers; batchDims?: number }> = ({ inputs, attrs, dy }) => {
  const { x, indices } = inputs;
  const axis = axisOf(attrs.axis, x.rank);
  return { x: () => scatterAdd(dy, indices, x.shape, axis, axisOf(attrs.batchDims, indices.rank)) };
};

const gatheringTuples: Rule = ({ inputs: { params, indices }, dy }) => ({
  params: () => {
    // The scatter ops would read a vector as tuples of one.
    const tuples = reshape(indices, [1, ...indices.shape]);
    return run('ScatterNd', { indices: tuples, updates: dy }, { shape: params.shape });
  },
});

const scattering: Rule = ({ inputs: { indices, updates }, dy }) => ({
  updates: () => {
    const tuples = indices.rank < 2 ? reshape(indices, [indices.size, 1]) : indices;
    return reshape(run('GatherNd', { params: dy, indices: tuples }), updates.shape);
  },
});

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
