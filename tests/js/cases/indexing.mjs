import {
  arrayOf,
  intsOf,
  listOf,
  moved,
  offsetOf,
  pairAt,
  plus,
  sizeOf,
} from '../support/arrays.mjs';
import { NON_FINITE } from '../support/draws.mjs';
import { anyValues } from './movement.mjs';

/** Index tuples into the first `depth` axes of a shape, and the row that each picks. */
function tuplesOf(g, shape, depth, grid) {
  const leading = shape.slice(0, depth);
  const tuples = listOf(sizeOf(grid), () => leading.map((extent) => g.axis(extent)));
  return {
    indices: intsOf(tuples.flat(), [...grid, depth]),
    rows: tuples.map((tuple) => offsetOf(leading, tuple)),
    stacked: [...grid, ...shape.slice(depth)],
  };
}

function someTuples(g) {
  const shape = g.shape(1, 6, { least: 1, size: g.isLarge ? 5000 : 100 });
  const grid = listOf(g.integer(1, 2), () => g.count(4));
  return { shape, ...tuplesOf(g, shape, g.integer(1, shape.length), grid) };
}

/** Combines each row of `updates` into the row that it names, if that is not negative. */
export function scattered(shape, start, rows, updates, combine) {
  const values = listOf(sizeOf(shape), start);
  const length = updates.re.length / rows.length;
  for (const [k, row] of rows.entries()) {
    for (let i = 0; row >= 0 && i < length; i++) {
      values[row * length + i] = combine(values[row * length + i], pairAt(updates, k * length + i));
    }
  }
  return arrayOf(updates.dtype, shape, values);
}

export const zero = () => [0, 0];
const replace = (_, update) => update;

export const INDEXING = {
  GatherV2(g) {
    const drawn = g.shape(1, 8, { size: g.isLarge ? 10_000 : 100 });
    const axis = g.axis(drawn.length);
    const x = anyValues(g, drawn.with(axis, drawn[axis] || 1));
    const batchDims = g.flag() ? 0 : g.integer(0, axis);
    const picked = listOf(g.integer(0, 2), () => g.count(4));
    const indices = g.ints([...x.shape.slice(0, batchDims), ...picked], 0, x.shape[axis] - 1);
    const source = (index) => {
      const which = [...index.slice(0, batchDims), ...index.slice(axis, axis + picked.length)];
      return index.toSpliced(axis, picked.length, indices.re[offsetOf(indices.shape, which)]);
    };
    return {
      inputs: { x, indices },
      attrs: { axis: g.signed(axis, drawn.length), batchDims },
      expected: () => moved(x, x.shape.toSpliced(axis, 1, ...picked), source),
    };
  },
  WeightedGather(g) {
    const drawn = g.shape(1, 5, { size: g.isLarge ? 10_000 : 100 });
    const axis = g.axis(drawn.length);
    const x = g.array(drawn.with(axis, drawn[axis] || 1), { specials: NON_FINITE });
    const [count, taps] = [g.count(9), g.count(4)];
    const indices = g.ints([count, taps], 0, x.shape[axis] - 1);
    const weights = arrayOf(
      g.dtype === 'float64' ? 'float64' : 'float32',
      [count, taps],
      listOf(count * taps, () => [g.integer(-2, 4) / 4, 0]),
    );
    const shape = x.shape.with(axis, count);
    const inner = sizeOf(shape.slice(axis + 1));
    const sumAt = (place) => {
      const slice = Math.floor(place / inner);
      const [first, start] = [(slice % count) * taps, Math.floor(slice / count) * x.shape[axis]];
      let sum = 0;
      for (let tap = first; tap < first + taps; tap++) {
        const value = x.re[(start + indices.re[tap]) * inner + (place % inner)];
        if (weights.re[tap] !== 0) sum += weights.re[tap] * value;
      }
      return [sum, 0];
    };
    return {
      inputs: { x, indices, weights },
      attrs: { axis: g.signed(axis, drawn.length) },
      expected: () => arrayOf(g.dtype, shape, listOf(sizeOf(shape), sumAt)),
      ulps: 8,
      floor: 1,
    };
  },
  GatherNd(g) {
    const { shape, indices, rows, stacked } = someTuples(g);
    const params = anyValues(g, shape);
    const length = sizeOf(stacked) / rows.length;
    const values = rows.flatMap((row) => listOf(length, (i) => pairAt(params, row * length + i)));
    return { inputs: { params, indices }, expected: () => arrayOf(g.dtype, stacked, values) };
  },
  ScatterNd(g) {
    const { shape, indices, rows, stacked } = someTuples(g);
    const updates = g.array(stacked, { specials: NON_FINITE });
    const expected = () => scattered(shape, zero, rows, updates, plus);
    return { inputs: { indices, updates }, attrs: { shape }, expected, ulps: 8, floor: 1 };
  },
  TensorScatterUpdate(g) {
    const { shape, indices, rows, stacked } = someTuples(g);
    const [tensor, updates] = [anyValues(g, shape), anyValues(g, stacked)];
    const expected = () => scattered(shape, (i) => pairAt(tensor, i), rows, updates, replace);
    return { inputs: { tensor, indices, updates }, expected };
  },
  TensorScatterReduce(g) {
    const { shape, indices, rows, stacked } = someTuples(g);
    const [tensor, updates] = [shape, stacked].map((s) => g.array(s, { specials: NON_FINITE }));
    const reduction = g.pick(['add', 'mul', 'max', 'min']);
    const times = g.dtype === 'int32' ? Math.imul : (a, b) => a * b;
    const op = { add: (a, b) => a + b, mul: times, max: Math.max, min: Math.min }[reduction];
    const round = g.dtype === 'float32' ? Math.fround : (value) => value;
    const combine = ([a], [b]) => [round(op(a, b)), 0];
    const expected = () => scattered(shape, (i) => pairAt(tensor, i), rows, updates, combine);
    return { inputs: { tensor, indices, updates }, attrs: { reduction }, expected };
  },
  SparseToDense(g) {
    const outputShape = g.shape(1, 6, { least: 1 });
    const { indices, rows, stacked } = tuplesOf(g, outputShape, outputShape.length, [g.count(9)]);
    const [sparseValues, defaultValue] = [anyValues(g, g.flag() ? stacked : []), anyValues(g, [])];
    const updates = moved(sparseValues, stacked, (index) => index);
    return {
      inputs: { sparseIndices: indices, sparseValues, defaultValue },
      attrs: { outputShape },
      expected: () => scattered(outputShape, () => pairAt(defaultValue, 0), rows, updates, replace),
    };
  },
  UnsortedSegmentSum(g) {
    const x = g.array(g.shape(1, 5), { specials: NON_FINITE });
    const indexed = g.integer(1, x.shape.length);
    const numSegments = g.count(6);
    const segmentIds = g.ints(x.shape.slice(0, indexed), -1, numSegments - 1);
    const shape = [numSegments, ...x.shape.slice(indexed)];
    const spread = Math.sqrt(segmentIds.re.length);
    const expected = () => scattered(shape, zero, segmentIds.re, x, plus);
    return {
      inputs: { x, segmentIds },
      attrs: { numSegments },
      expected,
      ulps: 4 + spread,
      floor: spread,
    };
  },
};
