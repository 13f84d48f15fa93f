// Non-max suppression. The converter's runs in JavaScript, drops a box whose overlap equals the
// threshold, and for V5 neither pads nor gives the count.
import * as tf from '@tensorflow/tfjs-core';
import { type GraphNode, isActive } from './node.js';

type Picks = Record<string, tf.Tensor>;
type SuppressionOp = (node: GraphNode) => tf.Tensor[] | Promise<tf.Tensor[]>;
type Output = 'indices' | 'scores' | 'count';

/**
 * TensorFlow rounds an overlap to float32 before it compares it, and drops a box only above the
 * threshold. The overlaps here are doubles, so the threshold rises by as much as that rounding.
 */
const raised = (threshold: number) =>
  threshold <= 1 ? Math.min(threshold * (1 + 2 ** -24) + Number.MIN_VALUE, 1) : threshold;

/** `parameters` is how many numbers follow the boxes and their scores. */
function suppression(parameters: number, outputs: Output[]): SuppressionOp {
  return ({ inputs: [boxes, scores, ...rest], attrs }) => {
    const [most, overlap, leastScore = -Infinity, sigma = 0] = rest
      .slice(0, parameters)
      .map((x) => x.dataSync()[0]);
    // TensorFlow's soft suppression lowers scores, whatever the overlap.
    const settings = [most, sigma > 0 ? 1 : raised(overlap), leastScore, sigma] as const;
    const given = [boxes as tf.Tensor2D, scores as tf.Tensor1D, ...settings] as const;

    const finish = (picks: Picks) => {
      const count = picks.selectedIndices.size;
      const padded = (x: tf.Tensor) =>
        attrs.pad_to_max_output_size ? tf.pad(x, [[0, most - count]]) : tf.clone(x);
      const make = {
        indices: () => padded(picks.selectedIndices),
        scores: () => padded(picks.selectedScores),
        count: () => tf.scalar(count, 'int32'),
      };
      try {
        return tf.tidy(() => outputs.map((output) => make[output]()));
      } finally {
        tf.dispose(picks);
      }
    };
    if (isActive()) return finish(tf.image.nonMaxSuppressionWithScore(...given));
    // Other backends read asynchronously, because a synchronous read from a GPU stalls the page.
    return tf.image.nonMaxSuppressionWithScoreAsync(...given).then(finish);
  };
}

export const suppressionOps = (): Record<string, SuppressionOp> => ({
  NonMaxSuppressionV2: suppression(2, ['indices']),
  NonMaxSuppressionV3: suppression(3, ['indices']),
  NonMaxSuppressionV4: suppression(3, ['indices', 'count']),
  NonMaxSuppressionV5: suppression(4, ['indices', 'scores', 'count']),
});
