// The real float32 calls for which core's rule is wrong, throws, or is much slower than ours. Every
// other call keeps the gradient that is registered with tfjs, which may be the user's own.
import { util } from '@tensorflow/tfjs-core';
import { listOf } from '../api/axes.js';
import type { Recorded } from '../tfjs/tape.js';
import { isChannelsFirst, type Numbers, type WindowAttrs } from './attributes.js';
import { isPinnedDepthwise } from './specs.js';

type Fault<Attrs = object> = (call: Recorded<Attrs>) => boolean;

const always: Fault = () => true;

const broadcasts: Fault = ({ inputs: { a, b } }) => !util.arraysEqual(a.shape, b.shape);

const broadcastsBatches: Fault = ({ inputs: { a, b } }) =>
  !util.arraysEqual(a.shape.slice(0, -2), b.shape.slice(0, -2));

const mixesIntegers: Fault = ({ inputs }) =>
  Object.values(inputs).some(({ dtype }) => dtype !== 'float32');

/** The engine hands a lone gradient over without its list. */
const hasOneOutput: Fault = ({ ys }) => ys.length === 1;

const dropsWindowAttribute: Fault<WindowAttrs> = ({ attrs }) =>
  listOf(attrs.dilations ?? 1).some((dilation) => dilation !== 1) ||
  isChannelsFirst(attrs) ||
  Boolean(attrs.dimRoundingMode);

export const CORE_FAULTS: Record<string, Fault<never>> = {
  // These multiply by a mask, which turns an infinite gradient into NaN, and cannot broadcast.
  Select: always,
  Maximum: always,
  Minimum: always,
  // It has the gradient of a plain division, which specs demand for `div` of integers.
  FloorDiv: ({ ys: [y] }: Recorded<object>) => y.dtype === 'float32',
  // It passes the gradient on, though the value was rounded.
  Cast: ({ inputs: { x }, ys: [y] }: Recorded<object>) =>
    x.dtype === 'float32' && y.dtype !== 'float32',
  SquaredDifference: broadcasts,
  Prelu: ({ inputs: { x }, ys: [y] }: Recorded<object>) => !util.arraysEqual(x.shape, y.shape),
  Pow: mixesIntegers,
  Atan2: mixesIntegers,
  // These give an integer input an integer gradient, which the tape refuses.
  GreaterEqual: mixesIntegers,
  ArgMax: mixesIntegers,
  ArgMin: mixesIntegers,
  // It needs a scale, an offset and statistics of one shape.
  FusedBatchNorm: always,

  Cumsum: ({ inputs: { x }, attrs }: Recorded<{ axis: Numbers }>) => attrs.axis !== x.rank - 1,
  // It fails on negative and unsorted axes.
  Prod: always,

  MirrorPad: always,
  // It runs two kernels for each copy, up to rank 4.
  Tile: always,
  Transpose: ({ attrs }: Recorded<{ perm: Numbers }>) =>
    listOf(attrs.perm).some((axis) => axis < 0),
  SplitV: hasOneOutput,
  Unpack: hasOneOutput,
  // Both fail on indices that depend on a parameter, and the first on negative and batch axes.
  GatherV2: always,
  UnsortedSegmentSum: always,

  BatchMatMul: broadcastsBatches,
  _FusedMatMul: broadcastsBatches,
  // They also fail without a batch axis, and compute the gradients that nobody needs.
  FusedConv2D: always,
  FusedDepthwiseConv2D: always,
  Conv2D: dropsWindowAttribute,
  Conv2DBackpropInput: dropsWindowAttribute,
  Conv3D: dropsWindowAttribute,
  DepthwiseConv2dNative: (call: Recorded<WindowAttrs>) =>
    dropsWindowAttribute(call) && !isPinnedDepthwise(call),
  MaxPool: dropsWindowAttribute,
  MaxPool3D: dropsWindowAttribute,
  AvgPool: dropsWindowAttribute,
  AvgPool3D: dropsWindowAttribute,
};
