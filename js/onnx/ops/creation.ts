// Ops that make a tensor from a shape or a pattern.
import type { Tensor } from '@tensorflow/tfjs-core';
import { arange } from '../../api/create.js';
import { equal, less, lessEqual, where } from '../../api/logic.js';
import { add, mul, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { commonTypeOf } from '../broadcast.js';
import { BOOL, dtypeFor, type ElementType, FLOAT32, INT32, INT64 } from '../element_types.js';
import { refuse } from '../errors.js';
import { cast } from '../integers.js';
import { axisIn, rowMajor, sizeOf } from '../layout.js';
import {
  elementType,
  flag,
  int,
  type Operators,
  operator,
  optional,
  refined,
} from '../operator.js';
import { suitsNumbers, Value } from '../value.js';
import { castTo } from './arithmetic.js';
import { positionsAlong } from './indexing.js';
import { selected } from './logic.js';
import { sliceAlong } from './movement.js';
import { withAxisMoved, withUnitAxes } from './shapes.js';

export function filled(type: ElementType, shape: number[], value: number): Value {
  const size = sizeOf(shape);
  if (shape.every((extent) => Number.isInteger(extent) && extent >= 0) && suitsNumbers(type, size))
    return Value.known(type, new Array(size).fill(value), shape);
  return Value.of(type, run('Fill', {}, { shape, value, dtype: dtypeFor(type, [value]) }));
}

function range(type: ElementType, [start, limit, step]: number[]): Value {
  const span = type === FLOAT32 ? Math.fround(limit - start) : limit - start;
  const count = Math.max(Math.ceil(span / step), 0);
  const isExact = !type.integers || [start, limit, span].every(Number.isSafeInteger);
  if (!Number.isFinite(count) || !step || !isExact)
    refuse(`there is no range from ${start} to ${limit} by ${step}`);
  if (type.integers && suitsNumbers(type, count))
    return Value.known(
      type,
      rowMajor(count).map((i) => start + i * step),
    );
  const values = add(mul(arange(0, count, 1, 'float64'), step), start);
  return Value.of(type, cast(values, dtypeFor(type, [start, limit])));
}

/** For each element of a matrix of the last two lengths of the shape, its column less its row. */
function diagonalsOf(shape: number[]): Tensor {
  if (shape.length < 2) refuse(`it needs a matrix, not shape [${shape}]`);
  return sub(positionsAlong(shape.slice(-2), 1), positionsAlong(shape.slice(-2), 0));
}

/** An index outside the depth gives a row that is all off. */
function oneHot(indices: Value, depth: number, values: Value, axis: number): Value {
  if (values.rank !== 1 || values.size !== 2)
    refuse(`values must have shape [2], not [${values.shape}]`);
  const given = castTo(INT64, withUnitAxes(indices, [-1])).dense();
  const isOn = equal(where(less(given, 0), add(given, depth), given), arange(0, depth, 1, 'int32'));
  const [off, on] = [0, 1].map((at) => sliceAlong(values, 0, at, 1));
  const rows = selected(Value.of(BOOL, isOn), on, off);
  return withAxisMoved(rows, indices.rank, axisIn(rows.rank, axis));
}

const oneNumber = refined(optional('tensor'), (value = Value.known(FLOAT32, [0])) =>
  value.size === 1 ? value : refuse('it must have one element'),
);

export const CREATION: Operators = {
  ConstantOfShape: operator('#shape', { value: oneNumber }, ([shape], { value }) =>
    filled(value.type, shape.read(), value.readOne()),
  ),
  Range: operator('#start #limit #delta', {}, (inputs) =>
    range(
      commonTypeOf(inputs),
      inputs.map((input) => input.readOne()),
    ),
  ),
  EyeLike: operator(
    'x',
    { dtype: elementType, k: int(0) },
    ([x], { dtype = x.type, k }) =>
      castTo(dtype, Value.of(BOOL, equal(diagonalsOf(x.shape), k))).reshaped(x.shape),
    { readsOnlyShapes: true },
  ),
  Trilu: operator('x k?', { upper: flag(true) }, ([x, k = Value.known(INT32, [0])], { upper }) => {
    const [diagonals, edge] = [diagonalsOf(x.shape), k.reshaped([]).dense()];
    const isKept = Value.of(BOOL, upper ? lessEqual(edge, diagonals) : lessEqual(diagonals, edge));
    return selected(isKept, x, filled(x.type, [], 0));
  }),
  OneHot: operator(
    'indices #depth values',
    { axis: int(-1) },
    ([indices, depth, values], { axis }) =>
      oneHot(indices, Math.trunc(depth.readOne()), values, axis),
  ),
};
