// The checks run in one process, so that the last test can tell which kernels they reached.
import './gradients/elementwise.mjs';
import './gradients/reduction.mjs';
import './gradients/movement.mjs';
import './gradients/network.mjs';
import './gradients/image.mjs';
import './gradients/spectral.mjs';
import './gradients/signal.mjs';
import './gradients/second_order.mjs';
import assert from 'node:assert/strict';
import { tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { checkedKernels } from './support/slopes.mjs';

const WITHOUT_GRADIENT = {
  'no tensor input': 'Fill Range LinSpace FFTFreq FrameWindow MelFilterbank',
  'integer or bool results': `All Any ArgMax ArgMin BitwiseAnd BroadcastArgs Equal NotEqual Greater
    GreaterEqual Less LessEqual IsFinite IsInf IsNan LogicalAnd LogicalNot LogicalOr LogicalXor
    Multinomial NonMaxSuppressionV3 NonMaxSuppressionV4 SearchSorted SparseReshape
    Argsort MedianFilterPositions FindPeaks`,
  'text or a canvas': 'Draw StaticRegexReplace StringNGrams StringSplit StringToHashBucketFast',
  'none in TensorFlow': 'NonMaxSuppressionV5 RaggedRange Unique',
  'a step of a stream': 'ResamplePiece',
  'no second order': 'Dilation2DBackpropFilter Dilation2DBackpropInput LRNGrad MaxPool3DGrad',
};

test('every kernel is checked against finite differences, or listed as having no gradient', () => {
  const registered = tf.getKernelsForBackend('wasm').map(({ kernelName }) => kernelName);
  const listed = Object.values(WITHOUT_GRADIENT).join(' ').split(/\s+/);
  const forgotten = registered.filter(
    (name) => !checkedKernels.has(name) && !listed.includes(name),
  );
  const unknown = listed.filter((name) => !registered.includes(name));
  assert.deepEqual({ forgotten, unknown }, { forgotten: [], unknown: [] });
});
