import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import { activeBackend } from '../../current_backend.js';
import { gather } from '../../kernels/movement.js';
import { trackedTensor } from '../../tfjs/doubles.js';
import { run } from '../../tfjs/engine.js';
import { isFloat } from '../element_types.js';
import { refuse } from '../errors.js';
import { axesIn, rowMajor } from '../layout.js';
import {
  type AttributesOf,
  choice,
  flag,
  float,
  type Operators,
  operator,
  optional,
} from '../operator.js';
import { type Value, withShape } from '../value.js';
import { filled } from './creation.js';

const RESIZE = {
  mode: choice('nearest', 'linear', 'cubic'),
  // biome-ignore format: a list of names
  coordinate_transformation_mode: choice(
    'half_pixel', 'half_pixel_symmetric', 'pytorch_half_pixel', 'align_corners', 'asymmetric', 'tf_half_pixel_for_nn',
  ),
  nearest_mode: choice('round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil'),
  cubic_coeff_a: float(-0.75),
  exclude_outside: flag(),
  antialias: flag(),
  axes: optional('ints'),
  keep_aspect_ratio_policy: choice('stretch', 'not_larger', 'not_smaller'),
  // Like the input `roi`, it concerns only 'tf_crop_and_resize', which is refused.
  extrapolation_value: float(0),
};

/** How one axis changes. */
interface Change {
  axis: number;
  length: number;
  scale: number;
}

/** What the kernel `resizeTaps` takes, beside the lengths and the scale. */
interface Filter {
  mode: string;
  coordinates: string;
  nearestMode: string;
  cubicA?: number;
  excludeOutside?: boolean;
  antialias?: boolean;
}

function resizedAlong(x: Value, { axis, length, scale }: Change, filter: Filter): Value {
  const original = x.shape[axis];
  if (length === original && scale === 1) return x;
  if (length === 0 || x.size === 0) return filled(x.type, x.shape.with(axis, length), 0);
  const [indices, weights]: Tensor[] = activeBackend('run')
    .caller.callByName<TensorInfo[]>('resizeTaps', {
      original,
      resized: length,
      scale,
      cubicA: 0,
      ...filter,
    })
    .map(trackedTensor);
  const [held, place] = [x.held(), x.placeOf(axis)];
  if (filter.mode === 'nearest') return x.like(gather(held, withShape(indices, [length]), place));
  if (!isFloat(x.type)) refuse(`only 'nearest' is supported for ${x.type.name}`);
  return x.like(run('WeightedGather', { x: held, indices, weights }, { axis: place }));
}

/** Axes that shrink go first, and of the others the inner ones, whose passes are the slower. */
function resized(x: Value, changes: Change[], filterFor: (change: Change) => Filter): Value {
  const rankOf = ({ axis, scale }: Change) =>
    scale < 1 ? x.placeOf(axis) : 2 * x.rank - x.placeOf(axis);
  return [...changes]
    .sort((a, b) => rankOf(a) - rankOf(b))
    .reduce((y, change) => resizedAlong(y, change, filterFor(change)), x);
}

function checkedList(
  name: string,
  axes: number[],
  list: number[],
  isValid: (item: number) => boolean,
) {
  if (list.length === axes.length && list.every(isValid)) return list;
  refuse(`the ${name} [${list}] do not suit ${axes.length} axes`);
}

/** The product is rounded to float32, as ONNX's own inference of shapes does. */
function byScales({ shape }: Value, axes: number[], scales: number[]): Change[] {
  return checkedList('scales', axes, scales, (scale) => scale > 0).map((scale, at) => ({
    axis: axes[at],
    length: Math.floor(Math.fround(shape[axes[at]] * scale)),
    scale,
  }));
}

function bySizes({ shape }: Value, axes: number[], sizes: number[], policy: string): Change[] {
  const scales = checkedList('sizes', axes, sizes, (size) => size >= 0).map(
    (size, at) => size / shape[axes[at]],
  );
  if (policy === 'stretch')
    return axes.map((axis, at) => ({ axis, length: sizes[at], scale: scales[at] }));
  const scale = (policy === 'not_larger' ? Math.min : Math.max)(...scales);
  return axes.map((axis) => ({ axis, length: Math.round(scale * shape[axis]), scale }));
}

/** Upsample, and Resize before opset 11. */
function resizedAsBefore(x: Value, scales: Value, mode: string): Value {
  return resized(x, byScales(x, rowMajor(x.rank), scales.read()), ({ scale }) => ({
    mode,
    coordinates: 'asymmetric',
    nearestMode: scale < 1 ? 'ceil' : 'floor',
  }));
}

const filterOf = (given: AttributesOf<typeof RESIZE>): Filter => ({
  mode: given.mode,
  coordinates: given.coordinate_transformation_mode,
  nearestMode: given.nearest_mode,
  cubicA: given.cubic_coeff_a,
  excludeOutside: given.exclude_outside,
  antialias: given.antialias,
});

export const RESIZING: Operators = {
  Upsample: operator(
    'x #scales',
    { mode: choice('nearest', 'linear') },
    ([x, scales], { mode }) => resizedAsBefore(x, scales, mode),
    { formerAttributes: ['scales'] },
  ),
  Resize: operator(
    'x #roi? #scales? #sizes?',
    RESIZE,
    ([x, roi, scales, sizes], given, { opset }) => {
      // The scales were then the second input.
      if (opset < 11) return resizedAsBefore(x, roi ?? refuse('it needs scales'), given.mode);
      if (Boolean(scales?.size) === Boolean(sizes?.size)) refuse('it needs either scales or sizes');
      const axes = axesIn(x.rank, given.axes ?? rowMajor(x.rank));
      const changes = sizes?.size
        ? bySizes(x, axes, sizes.read(), given.keep_aspect_ratio_policy)
        : byScales(x, axes, scales?.read() ?? []);
      return resized(x, changes, () => filterOf(given));
    },
  ),
};
