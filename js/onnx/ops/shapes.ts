// Ops that read or change a shape, or the order of axes. They seldom run a kernel.
import { run } from '../../tfjs/engine.js';
import { BOOL, INT64 } from '../element_types.js';
import { refuse } from '../errors.js';
import { axesIn, axisIn, rowMajor, sizeOf } from '../layout.js';
import {
  choice,
  flag,
  int,
  type Operators,
  operator,
  optional,
  positive,
  required,
} from '../operator.js';
import { Value } from '../value.js';

export const IDENTITY = operator('x', {}, ([x]) => x);

function reshape(x: Value, given: number[], allowsZero: boolean): Value {
  const shape = given.map((extent, axis) => (extent === 0 && !allowsZero ? x.shape[axis] : extent));
  const free = shape.indexOf(-1);
  if (free < 0) return x.reshaped(shape);
  const extent = x.size / sizeOf(shape.with(free, 1));
  return x.reshaped(Number.isInteger(extent) && extent >= 0 ? shape.with(free, extent) : shape);
}

export function withoutAxes(x: Value, axes: number[]): Value {
  if (axes.some((axis) => x.shape[axis] !== 1))
    refuse(`the axes [${axes}] of shape [${x.shape}] must have length 1`);
  return x.reshaped(x.shape.filter((_, axis) => !axes.includes(axis)));
}

export function withUnitAxes(x: Value, given: number[]): Value {
  const rank = x.rank + given.length;
  const [axes, extents] = [new Set(axesIn(rank, given)), [...x.shape]];
  return x.reshaped(
    rowMajor(rank).map((axis) => (axes.has(axis) ? 1 : (extents.shift() as number))),
  );
}

/** As a matrix, whose columns are made of the axes from this one on. */
export function flattened(x: Value, axis: number): Value {
  const at = axis === x.rank ? axis : axisIn(x.rank, axis);
  return x.reshaped([sizeOf(x.shape.slice(0, at)), sizeOf(x.shape.slice(at))]);
}

export function withAxisMoved(x: Value, from: number, to: number): Value {
  const axes = rowMajor(x.rank).filter((axis) => axis !== from);
  axes.splice(to, 0, from);
  return x.transposed(axes);
}

function imageShapeOf({ shape }: Value): number[] {
  return shape.length === 4 ? shape : refuse(`it needs four axes, not shape [${shape}]`);
}

const blocksize = positive(required('int'));

export const SHAPES: Operators = {
  Identity: IDENTITY,
  Shape: operator(
    'x',
    { start: int(0), end: optional('int') },
    ([x], { start, end }) => Value.known(INT64, x.shape.slice(start, end)),
    { readsOnlyShapes: true },
  ),
  Size: operator('x', {}, ([x]) => Value.known(INT64, [x.size], []), { readsOnlyShapes: true }),
  Reshape: operator('x #shape', { allowzero: flag() }, ([x, shape], { allowzero }) =>
    reshape(x, shape.read(), allowzero),
  ),
  Flatten: operator('x', { axis: int(1) }, ([x], { axis }) => flattened(x, axis)),
  Squeeze: operator(
    'x #axes?',
    {},
    ([x, axes]) =>
      axes?.size
        ? withoutAxes(x, axesIn(x.rank, axes.read()))
        : x.reshaped(x.shape.filter((extent) => extent !== 1)),
    { formerAttributes: ['axes'] },
  ),
  Unsqueeze: operator('x #axes', {}, ([x, axes]) => withUnitAxes(x, axes.read()), {
    formerAttributes: ['axes'],
  }),
  Transpose: operator(
    'x',
    { perm: optional('ints') },
    ([x], { perm = rowMajor(x.rank).reverse() }) => {
      if (perm.length !== x.rank) refuse(`perm [${perm}] does not suit shape [${x.shape}]`);
      return x.transposed(axesIn(x.rank, perm));
    },
  ),
  DepthToSpace: operator(
    'x',
    { blocksize, mode: choice('DCR', 'CRD') },
    ([x], { blocksize: side, mode }) => {
      const [batch, depth, height, width] = imageShapeOf(x);
      const channels = depth / side ** 2;
      const blocks =
        mode === 'DCR'
          ? x.reshaped([batch, side, side, channels, height, width]).transposed([0, 3, 4, 1, 5, 2])
          : x.reshaped([batch, channels, side, side, height, width]).transposed([0, 1, 4, 2, 5, 3]);
      return blocks
        .laidOut([0, 2, 3, 4, 5, 1])
        .reshaped([batch, channels, height * side, width * side]);
    },
  ),
  SpaceToDepth: operator('x', { blocksize }, ([x], { blocksize: side }) => {
    const [batch, channels, height, width] = imageShapeOf(x);
    const [down, across] = [height / side, width / side];
    const blocks = x
      .reshaped([batch, channels, down, side, across, side])
      .transposed([0, 3, 5, 1, 2, 4]);
    return blocks.laidOut([0, 4, 5, 1, 2, 3]).reshaped([batch, channels * side ** 2, down, across]);
  }),
  Dropout: operator(
    'x ratio? #training_mode?',
    { seed: optional('int') },
    ([x, ratio, isTraining], _, { outputCount }) => {
      if (isTraining?.readOne() && ratio?.readOne() !== 0) refuse('training is not supported');
      if (outputCount === 1) return x;
      return [x, Value.of(BOOL, run('Fill', {}, { shape: x.shape, value: 1, dtype: 'bool' }))];
    },
    { outputs: 2, formerAttributes: ['ratio'] },
  ),
};
