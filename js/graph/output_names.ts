// Inside a function, such as a loop's body, a tensor is named `node:output:index`. The converter
// ignores the output's name for all but two ops, so that, for example, it gives TopKV2's values
// where its indices are wanted.
import { type Body, mapReferences } from './topology.js';

const BATCH_NORM = ['y', 'batch_mean', 'batch_variance'];

/** In TensorFlow's order. */
const OUTPUT_NAMES: Record<string, string[] | undefined> = {
  FusedBatchNorm: BATCH_NORM,
  FusedBatchNormV2: BATCH_NORM,
  FusedBatchNormV3: BATCH_NORM,
  ListDiff: ['out', 'idx'],
  MaxPoolWithArgmax: ['output', 'argmax'],
  NonMaxSuppressionV4: ['selected_indices', 'valid_outputs'],
  NonMaxSuppressionV5: ['selected_indices', 'selected_scores', 'valid_outputs'],
  RaggedRange: ['rt_nested_splits', 'rt_dense_values'],
  SparseFillEmptyRows: [
    'output_indices',
    'output_values',
    'empty_row_indicator',
    'reverse_index_map',
  ],
  SparseReshape: ['output_indices', 'output_shape'],
  StringNGrams: ['ngrams', 'ngrams_splits'],
  StringSplit: ['indices', 'values', 'shape'],
  Switch: ['output_false', 'output_true'],
  TensorArrayV3: ['handle', 'flow'],
  TopKV2: ['values', 'indices'],
  Unique: ['y', 'idx'],
  UniqueV2: ['y', 'idx'],
};

/** Names those outputs `node:index`, as the main graph does. */
export function withNumberedOutputs(body: Body): Body {
  const nodes = new Map(body.nodes.map((node) => [node.name, node]));
  return mapReferences(body, (reference) => {
    const [name, output] = reference.split(':');
    const { op = '', attr } = nodes.get(name) ?? {};
    // RaggedGather's dense values come after a list of outputs, whose length is an attribute.
    if (op === 'RaggedGather' && output === 'output_dense_values')
      return `${name}:${attr?.OUTPUT_RAGGED_RANK.i ?? 0}`;
    const index = OUTPUT_NAMES[op]?.indexOf(output) ?? -1;
    return index < 0 ? reference : `${name}:${index}`;
  });
}
