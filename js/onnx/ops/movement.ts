// Ops that copy regions. Each works in the order in which its input lies.
import type { Tensor } from '@tensorflow/tfjs-core';
import { slice } from '../../kernels/movement.js';
import { run } from '../../tfjs/engine.js';
import { broadcastShape, commonTypeOf } from '../broadcast.js';
import { BOOL, dtypeFor } from '../element_types.js';
import { refuse } from '../errors.js';
import { cast, inOneDType } from '../integers.js';
import { areEqual, axesIn, axisIn, permuted, rowMajor } from '../layout.js';
import { choice, int, type Operators, operator, optional, required } from '../operator.js';
import { suitsNumbers, Value } from '../value.js';
import { selected } from './logic.js';

/** Along one axis: `count` elements, `step` apart. */
interface Range {
  start: number;
  count: number;
  step: number;
}

const NO_MASKS = { beginMask: 0, endMask: 0, ellipsisMask: 0, newAxisMask: 0, shrinkAxisMask: 0 };

const wholeOf = (count: number): Range => ({ start: 0, count, step: 1 });

function sliced(x: Value, ranges: Range[]): Value {
  if (ranges.every(({ count, step }, axis) => count === x.shape[axis] && step === 1)) return x;
  const { numbers } = x;
  if (numbers && x.rank === 1) {
    const [{ start, count, step }] = ranges;
    return Value.known(
      x.type,
      rowMajor(count).map((i) => numbers[start + i * step]),
    );
  }
  const held = permuted(ranges, x.order);
  const begin = held.map(({ start }) => start);
  if (held.every(({ step }) => step === 1))
    return x.like(
      slice(
        x.held(),
        begin,
        held.map(({ count }) => count),
      ),
    );
  // The kernel counts a negative end from the axis's end, and clamps one that is far below.
  const end = held
    .map(({ start, count, step }) => start + count * step)
    .map((at) => (at < 0 ? -Infinity : at));
  const strides = held.map(({ step }) => step);
  return x.like(run('StridedSlice', { x: x.held() }, { begin, end, strides, ...NO_MASKS }));
}

export function sliceAlong(x: Value, axis: number, start: number, count: number, step = 1): Value {
  return sliced(x, x.shape.map(wholeOf).with(axis, { start, count, step }));
}

function rangeOf(length: number, first: number, last: number, step: number): Range {
  if (!step) refuse('a step must not be 0');
  const high = step > 0 ? length : length - 1;
  const clamped = (at: number, low: number) =>
    Math.min(Math.max(at < 0 ? at + length : at, low), high);
  const [start, end] = [clamped(first, 0), clamped(last, step > 0 ? 0 : -1)];
  if ((end - start) * Math.sign(step) <= 0) return wholeOf(0);
  const count = Math.max(Math.ceil((end - start) / step), 1);
  return { start, count, step: count > 1 ? step : 1 };
}

export function concatenated(parts: Value[], given: number): Value {
  const type = commonTypeOf(parts);
  const largest = parts.reduce((a, b) => (b.size > a.size ? b : a));
  const axis = axisIn(largest.rank, given);
  // Exporters join empty tensors of any shape to others.
  const filled = parts.filter((part) => part.size > 0 || largest.size === 0);
  const misfit = filled.find(
    ({ shape }) => !areEqual(shape, largest.shape.with(axis, shape[axis])),
  );
  if (misfit)
    refuse(
      `shapes [${largest.shape}] and [${misfit.shape}] must be equal on every axis but ${axis}`,
    );
  if (largest.rank === 1 && filled.every(({ numbers }) => numbers)) {
    const numbers = filled.flatMap((part) => part.read());
    if (suitsNumbers(type, numbers.length)) return Value.known(type, numbers);
  }
  const tensors = inOneDType(filled.map((part) => part.inOrder(largest.order)));
  return largest.like(run('Concat', tensors, { axis: largest.placeOf(axis) }));
}

export function splitInto(x: Value, axis: number, sizes: number[]): Value[] {
  if (sizes.some((size) => size < 0) || sizes.reduce((a, b) => a + b, 0) !== x.shape[axis])
    refuse(`the sizes [${sizes}] do not add up to axis ${axis} of shape [${x.shape}]`);
  const attrs = { numOrSizeSplits: sizes, axis: x.placeOf(axis) };
  const parts = run<Tensor[]>('SplitV', { x: x.stored() }, attrs);
  return parts.map((part) => Value.ofStored(x.type, part, x.order));
}

export function tiled(x: Value, repeats: number[]): Value {
  if (repeats.length !== x.rank) refuse(`the repeats [${repeats}] do not suit shape [${x.shape}]`);
  if (repeats.every((count) => count === 1)) return x;
  return x.like(run('Tile', { x: x.held() }, { reps: permuted(repeats, x.order) }));
}

export function expanded(x: Value, given: number[]): Value {
  const shape = broadcastShape([x.shape, given]);
  const source = x.withRank(shape.length);
  return tiled(
    source,
    shape.map((extent, axis) => (source.shape[axis] === 1 ? extent : 1)),
  );
}

type Margins = [before: number, after: number];

export function paddedWith(x: Value, margins: Margins[], constantValue: number): Value {
  if (margins.flat().every((amount) => amount === 0)) return x;
  const held = x.held();
  const source = held.dtype === 'int32' ? cast(held, dtypeFor(x.type, [constantValue])) : held;
  return x.like(
    run('PadV2', { x: source }, { paddings: permuted(margins, x.order), constantValue }),
  );
}

/** A constant that the model computes is not read, so that it may change in a replay. */
function paddedWithValue(x: Value, margins: Margins[], constant?: Value): Value {
  if (!constant?.storage) return paddedWith(x, margins, constant?.readOne() ?? 0);
  const isInside = x.like(
    run('Fill', {}, { shape: x.held().shape, value: 1, dtype: 'bool' }),
    BOOL,
  );
  const [mask, y] = [isInside, x].map((each) => paddedWith(each, margins, 0));
  return selected(mask, y, constant.reshaped([]));
}

const mirrorPadded = (x: Value, margins: Margins[], mode: string): Value =>
  x.like(run('MirrorPad', { x: x.held() }, { paddings: permuted(margins, x.order), mode }));

/** For margins that are wider than the axis, which repeat one period of the pattern. */
function periodic(x: Value, axis: number, [before, after]: Margins, mode: string): Value {
  const length = x.shape[axis];
  const none = x.shape.map((): Margins => [0, 0]);
  const period =
    mode === 'wrap' ? x : mirrorPadded(x, none.with(axis, [0, Math.max(length - 2, 0)]), mode);
  const size = period.shape[axis];
  const [start, count] = [(size - (before % size)) % size, before + length + after];
  const repeats = x.shape.map(() => 1).with(axis, Math.ceil((start + count) / size));
  return sliceAlong(tiled(period, repeats), axis, start, count);
}

/** Negative amounts crop, and do so first. */
function padded(x: Value, amounts: Margins[], mode: string, constant?: Value): Value {
  const kept = amounts.map(([before, after], axis) => {
    const count = x.shape[axis] + Math.min(before, 0) + Math.min(after, 0);
    if (count < 0)
      refuse(`the pads [${before},${after}] crop more than axis ${axis} of shape [${x.shape}] has`);
    return { start: Math.max(-before, 0), count, step: 1 };
  });
  const margins = amounts.map(
    ([before, after]): Margins => [Math.max(before, 0), Math.max(after, 0)],
  );
  let y = sliced(x, kept);
  if (mode === 'constant') return paddedWithValue(y, margins, constant);
  for (const [axis, length] of y.shape.entries()) {
    if (mode === 'edge' || length === 0 || Math.max(...margins[axis]) < length) continue;
    y = periodic(y, axis, margins[axis], mode);
    margins[axis] = [0, 0];
  }
  return mirrorPadded(y, margins, mode);
}

export const MOVEMENT: Operators = {
  Concat: operator('...parts', { axis: required('int') }, (parts, { axis }) =>
    concatenated(parts, axis),
  ),
  Tile: operator('x #repeats', {}, ([x, repeats]) => tiled(x, repeats.read())),
  Expand: operator('x #shape', {}, ([x, shape]) => expanded(x, shape.read())),
  Slice: operator(
    'x #starts #ends #axes? #steps?',
    {},
    ([x, ...lists]) => {
      const [starts = [], ends = [], axes = rowMajor(starts.length), steps = starts.map(() => 1)] =
        lists.map((list) => list?.read());
      if ([ends, axes, steps].some(({ length }) => length !== starts.length))
        refuse('starts, ends, axes and steps must have one length');
      const ranges = x.shape.map(wholeOf);
      for (const [at, axis] of axesIn(x.rank, axes).entries())
        ranges[axis] = rangeOf(x.shape[axis], starts[at], ends[at], steps[at]);
      return sliced(x, ranges);
    },
    { formerAttributes: ['starts', 'ends', 'axes'] },
  ),
  Split: operator(
    'x #split?',
    { axis: int(0), num_outputs: optional('int') },
    ([x, split], attributes, { outputCount }) => {
      const axis = axisIn(x.rank, attributes.axis);
      const [length, size] = [x.shape[axis], Math.ceil(x.shape[axis] / outputCount)];
      const evenSizes = () =>
        rowMajor(outputCount).map((at) => Math.max(Math.min(size, length - at * size), 0));
      const sizes = split?.size ? split.read() : evenSizes();
      if (sizes.length !== outputCount || (attributes.num_outputs ?? outputCount) !== outputCount)
        refuse(`its ${outputCount} outputs are not as many as its parts`);
      return splitInto(x, axis, sizes);
    },
    { outputs: Infinity, formerAttributes: ['split'] },
  ),
  Pad: operator(
    'x #pads value? #axes?',
    { mode: choice('constant', 'reflect', 'edge', 'wrap') },
    ([x, pads, value, given], { mode }) => {
      const [list, axes] = [pads.read(), axesIn(x.rank, given?.read() ?? rowMajor(x.rank))];
      if (list.length !== 2 * axes.length)
        refuse(`the pads [${list}] do not suit ${axes.length} axes`);
      const amounts = x.shape.map((): Margins => [0, 0]);
      for (const [at, axis] of axes.entries()) amounts[axis] = [list[at], list[at + axes.length]];
      return padded(x, amounts, mode, value?.size ? value : undefined);
    },
    { formerAttributes: ['pads', 'value'] },
  ),
};
