import { run } from '../../tfjs/engine.js';
import { type Reducer, reduced } from '../broadcast.js';
import { refuse } from '../errors.js';
import { axesFrom, channelsLast } from '../layout.js';
import { type AttributesOf, flag, int, type Operators, operator, refined } from '../operator.js';
import { Value } from '../value.js';
import { paddedWith } from './movement.js';
import { max, mean } from './reductions.js';
import { kernelAttributesOf, WINDOW, type WindowAxis, windowOf } from './windows.js';

const POOL = {
  ...WINDOW,
  kernel_shape: refined(WINDOW.kernel_shape, (kernel) => kernel ?? refuse('it is missing')),
  ceil_mode: flag(),
};

/** How much more padding a last, partial window needs. It counts only if it starts on the input. */
function overhangOf({ length, stride, reach, before, after }: WindowAxis): number {
  const lastStart = Math.ceil((length + before + after - reach) / stride) * stride;
  return lastStart < length + before ? lastStart + reach - (length + before + after) : 0;
}

/** The kernels leave padding out of their counts, so padding that counts is made of zeros first. */
function pooled(
  kernel: string,
  x: Value,
  given: AttributesOf<typeof POOL>,
  countsPadding = false,
): Value {
  const declared = windowOf(x, given.kernel_shape, given);
  const margins = declared.map(({ before, after }): [number, number] => [before, after]);
  const source = countsPadding ? paddedWith(x, [[0, 0], [0, 0], ...margins], 0) : x;
  const window = declared.map((axis) => {
    const { before, after } = countsPadding ? { before: 0, after: 0 } : axis;
    return { ...axis, before, after: after + (given.ceil_mode ? overhangOf(axis) : 0) };
  });
  const order = channelsLast(x.rank);
  const attrs = { ...kernelAttributesOf(window), filterSize: given.kernel_shape };
  return Value.of(x.type, run(kernel, { x: source.inOrder(order) }, attrs), order);
}

const globalPool = (reducer: Reducer) =>
  operator('x', {}, ([x]) => reduced(x, axesFrom(2, x.rank), reducer));

export const POOLS: Operators = {
  // `storage_order` concerns only the second output, which is refused.
  MaxPool: operator('x', { ...POOL, storage_order: int(0) }, ([x], given) =>
    pooled('MaxPool', x, given),
  ),
  AveragePool: operator('x', { ...POOL, count_include_pad: flag() }, ([x], given) =>
    pooled('AvgPool', x, given, given.count_include_pad),
  ),
  GlobalMaxPool: globalPool(max),
  GlobalAveragePool: globalPool(mean),
};
