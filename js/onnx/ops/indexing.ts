// Ops that read or write at indices.
import type { Tensor } from '@tensorflow/tfjs-core';
import { arange } from '../../api/create.js';
import { add, mul } from '../../api/math.js';
import { gather } from '../../kernels/movement.js';
import { run } from '../../tfjs/engine.js';
import { commonTypeOf } from '../broadcast.js';
import { type ElementType, isFloat } from '../element_types.js';
import { refuse } from '../errors.js';
import { indicesInto, inOneDType, inOwnWidth } from '../integers.js';
import { areEqual, axisIn, sizeOf } from '../layout.js';
import { choice, int, type Operators, operator } from '../operator.js';
import { Value, withShape } from '../value.js';
import { sliceAlong } from './movement.js';

/** Known indices that are evenly spaced are a slice, which a program need not copy. */
function asSlice(x: Value, axis: number, indices: Value): Value | undefined {
  const length = x.shape[axis];
  const picks = indices.numbers?.map((index) => (index < 0 ? index + length : index));
  if (!picks?.length || !indices.type.integers || x.isBytes) return undefined;
  const step = picks.length > 1 ? picks[1] - picks[0] : 1;
  const isOnLine = (pick: number, at: number) =>
    pick >= 0 && pick < length && pick === picks[0] + at * step;
  return step !== 0 && picks.every(isOnLine)
    ? sliceAlong(x, axis, picks[0], picks.length, step)
    : undefined;
}

export function gathered(x: Value, axis: number, indices: Value): Value {
  const picked =
    asSlice(x, axis, indices) ??
    Value.ofStored(
      x.type,
      gather(
        x.stored(),
        indicesInto(x.shape[axis], indices.reshaped([indices.size])),
        x.placeOf(axis),
      ),
      x.order,
    ).laidOut(x.order);
  return picked.reshaped([...x.shape.slice(0, axis), ...indices.shape, ...x.shape.slice(axis + 1)]);
}

/** The positions along one axis of a shape, ready to broadcast over it. */
export function positionsAlong(shape: number[], axis: number): Tensor {
  return withShape(arange(0, shape[axis], 1, 'int32'), shape.map(() => 1).with(axis, shape[axis]));
}

/** The row-major offsets in `shape` of these coordinates, which broadcast. */
function offsetsOf(shape: number[], coordinates: Tensor[]): Tensor {
  return coordinates.reduce((offsets, along, axis) => add(mul(offsets, shape[axis]), along));
}

/** Each index stands for the element at its own place, but for one axis. */
function elementOffsets({ shape }: Value, indices: Value, given: number): Tensor {
  const axis = axisIn(shape.length, given);
  if (
    indices.rank !== shape.length ||
    shape.some((extent, at) => at !== axis && indices.shape[at] > extent)
  )
    refuse(`indices of shape [${indices.shape}] do not suit data of shape [${shape}]`);
  const coordinateOf = (extent: number, at: number) =>
    at === axis ? indicesInto(extent, indices) : positionsAlong(indices.shape, at);
  return offsetsOf(shape, shape.map(coordinateOf));
}

/** `x` as a matrix, and the row that each tuple along the last axis of `indices` stands for. */
function rowsAt(x: Value, indices: Value, batchAxes = 0) {
  const [grid, depth] = [indices.shape.slice(0, -1), indices.shape.at(-1) ?? 0];
  const indexed = batchAxes + depth;
  const hasBatch = areEqual(grid.slice(0, batchAxes), x.shape.slice(0, batchAxes));
  if (depth < 1 || batchAxes < 0 || indexed > x.rank || !hasBatch)
    refuse(`indices of shape [${indices.shape}] do not suit data of shape [${x.shape}]`);
  const [outer, inner] = [x.shape.slice(0, indexed), x.shape.slice(indexed)];
  const coordinateOf = (extent: number, axis: number) =>
    axis < batchAxes
      ? positionsAlong(grid, axis)
      : indicesInto(extent, sliceAlong(indices, grid.length, axis - batchAxes, 1).reshaped(grid));
  return {
    matrix: x.reshaped([sizeOf(outer), sizeOf(inner)]).dense(),
    rows: offsetsOf(outer, outer.map(coordinateOf)),
    shape: [...grid, ...inner],
  };
}

const reduction = choice('none', 'add', 'mul', 'max', 'min');

function scattered(
  type: ElementType,
  matrix: Tensor,
  rows: Tensor,
  given: Value,
  how: string,
): Tensor {
  const indices = withShape(rows, [rows.size, 1]);
  const operands = inOneDType([
    matrix,
    given.reshaped([rows.size, matrix.shape[1] as number]).dense(),
  ]);
  const kernel = how === 'none' ? 'TensorScatterUpdate' : 'TensorScatterReduce';
  const scatter = (tensor: Tensor, updates: Tensor) =>
    run(kernel, { tensor, indices, updates }, { reduction: how });
  const mayOverflow = !isFloat(type) && (how === 'add' || how === 'mul');
  return mayOverflow ? inOwnWidth(type, operands, scatter) : scatter(operands[0], operands[1]);
}

const SCATTER_ELEMENTS = operator(
  'x indices updates',
  { axis: int(0), reduction },
  ([x, indices, updates], attributes) => {
    if (!areEqual(indices.shape, updates.shape)) refuse('indices and updates must have one shape');
    const [type, column] = [commonTypeOf([x, updates]), x.reshaped([x.size, 1]).dense()];
    const rows = elementOffsets(x, indices, attributes.axis);
    return Value.of(type, scattered(type, column, rows, updates, attributes.reduction)).reshaped(
      x.shape,
    );
  },
);

export const INDEXING: Operators = {
  Gather: operator(
    'x indices',
    { axis: int(0) },
    ([x, indices], { axis }) => gathered(x, axisIn(x.rank, axis), indices),
    { picksBytes: true },
  ),
  GatherElements: operator('x indices', { axis: int(0) }, ([x, indices], { axis }) =>
    Value.of(x.type, gather(x.reshaped([x.size]).dense(), elementOffsets(x, indices, axis))),
  ),
  GatherND: operator('x indices', { batch_dims: int(0) }, ([x, indices], { batch_dims }) => {
    const { matrix, rows, shape } = rowsAt(x, indices, batch_dims);
    return Value.of(x.type, gather(matrix, rows)).reshaped(shape);
  }),
  Scatter: SCATTER_ELEMENTS,
  ScatterElements: SCATTER_ELEMENTS,
  ScatterND: operator('x indices updates', { reduction }, ([x, indices, updates], attributes) => {
    const { matrix, rows, shape } = rowsAt(x, indices);
    if (!areEqual(updates.shape, shape))
      refuse(`updates must have shape [${shape}], not [${updates.shape}]`);
    const type = commonTypeOf([x, updates]);
    return Value.of(type, scattered(type, matrix, rows, updates, attributes.reduction)).reshaped(
      x.shape,
    );
  }),
};
