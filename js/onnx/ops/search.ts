// Ops that find the places of some elements.
import type { Tensor } from '@tensorflow/tfjs-core';
import { notEqual } from '../../api/logic.js';
import { add, mod, mul, neg, sub } from '../../api/math.js';
import { reverse } from '../../kernels/movement.js';
import { run } from '../../tfjs/engine.js';
import { INT32, INT64, isFloat } from '../element_types.js';
import { refuse } from '../errors.js';
import { cast } from '../integers.js';
import { axisIn, sizeOf } from '../layout.js';
import { flag, int, type Operators, operator } from '../operator.js';
import { tensorOfNumbers, Value, withShape } from '../value.js';
import { filled } from './creation.js';
import { concatenated, expanded, sliceAlong, splitInto } from './movement.js';
import { withAxisMoved, withoutAxes } from './shapes.js';

function argExtreme(kernel: string) {
  const attributes = { axis: int(0), keepdims: flag(true), select_last_index: flag() };
  return operator('x', attributes, ([x], { axis: given, keepdims, select_last_index }) => {
    const axis = axisIn(x.rank, given);
    const [held, place] = [x.held(), x.placeOf(axis)];
    const first = (values: Tensor) => run(kernel, { x: values }, { axis: place });
    const found = select_last_index
      ? sub(x.shape[axis] - 1, first(reverse(held, [place])))
      : first(held);
    const y = x.like(withShape(found, held.shape.with(place, 1)), INT64);
    return keepdims ? y : withoutAxes(y, [axis]);
  });
}

function topK(x: Value, k: number, axis: number, isLargest: boolean): Value[] {
  const last = x.rank - 1;
  // Both reverse the order, and are their own inverses. The least int32 has no negative.
  const reversed = (y: Tensor) => (isFloat(x.type) || y.dtype === 'float64' ? neg(y) : sub(-1, y));
  const ordered = (y: Tensor) => (isLargest ? y : reversed(y));
  const [values, indices] = run<Tensor[]>(
    'TopK',
    { x: ordered(withAxisMoved(x, axis, last).dense()) },
    { k },
  );
  return [Value.of(x.type, ordered(values)), Value.of(INT64, indices)].map((y) =>
    withAxisMoved(y, last, axis),
  );
}

function nonZero(x: Value): Value {
  const isSet = cast(notEqual(x.reshaped([x.size]).dense(), 0), 'int32');
  const count = Value.of(INT32, run('Sum', { x: isSet })).readOne();
  if (x.rank === 0) return filled(INT64, [0, count], 0);
  // Equal values come in the order of their indices.
  const [, offsets] = run<Tensor[]>('TopK', { x: isSet }, { k: count });
  const column = (numbers: number[]) => tensorOfNumbers(INT32, numbers, [x.rank, 1]);
  const strides = column(x.shape.map((_, axis) => sizeOf(x.shape.slice(axis + 1))));
  return Value.of(INT64, mod(run('FloorDiv', { a: offsets, b: strides }), column(x.shape)));
}

/** From centres and sizes. */
function cornersOf(boxes: Value): Value {
  const [centres, sizes] = splitInto(boxes, 2, [2, 2]).map((part) => part.dense());
  const half = mul(sizes, 0.5);
  return concatenated(
    [sub(centres, half), add(centres, half)].map((y) => Value.of(boxes.type, y)),
    2,
  );
}

/** A row of [image, class, box] for each box that is kept. */
function suppressed(boxes: Value, scores: Value, limits: object): Value {
  const [images, classes, count] = scores.shape;
  const rows = [filled(INT64, [0, 3], 0)];
  for (let image = 0; image < images && count > 0; image++) {
    const corners = sliceAlong(boxes, 0, image, 1).reshaped([count, 4]).dense();
    const ofImage = sliceAlong(scores, 0, image, 1);
    for (let kind = 0; kind < classes; kind++) {
      const own = sliceAlong(ofImage, 1, kind, 1).reshaped([count]).dense();
      const picks = run('NonMaxSuppressionV3', { boxes: corners, scores: own }, limits);
      const owner = expanded(Value.known(INT64, [image, kind]), [picks.size, 2]);
      rows.push(concatenated([owner, Value.of(INT64, picks).reshaped([picks.size, 1])], 1));
    }
  }
  return concatenated(rows, 0);
}

export const SEARCH: Operators = {
  ArgMax: argExtreme('ArgMax'),
  ArgMin: argExtreme('ArgMin'),
  TopK: operator(
    'x #k',
    { axis: int(-1), largest: flag(true), sorted: flag(true) },
    ([x, k], { axis, largest }) => topK(x, k.readOne(), axisIn(x.rank, axis), largest),
    { outputs: 2, formerAttributes: ['k'] },
  ),
  NonZero: operator('x', {}, ([x]) => nonZero(x)),
  NonMaxSuppression: operator(
    'boxes scores #most? #iou_threshold? #score_threshold?',
    { center_point_box: flag() },
    ([boxes, scores, most, iou, least], { center_point_box }) => {
      const [images, , count] = scores.shape;
      if (scores.rank !== 3 || `${boxes.shape}` !== `${[images, count, 4]}`)
        refuse(`boxes of shape [${boxes.shape}] do not suit scores of shape [${scores.shape}]`);
      return suppressed(center_point_box ? cornersOf(boxes) : boxes, scores, {
        maxOutputSize: Math.max(Math.min(most?.readOne() ?? 0, count), 0),
        iouThreshold: iou?.readOne() ?? 0,
        scoreThreshold: least?.readOne() ?? -Infinity,
      });
    },
  ),
};
