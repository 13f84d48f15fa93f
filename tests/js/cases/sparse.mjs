import {
  arrayOf,
  intsOf,
  isWhole,
  listOf,
  moved,
  pairAt,
  range,
  sizeOf,
  sumOf,
  tabulate,
} from '../support/arrays.mjs';
import { asOnCpu } from '../support/cpu.mjs';
import { anyValues } from './movement.mjs';

const placesIn = (g, shape, count) =>
  intsOf(listOf(count, () => shape.map((extent) => g.axis(extent))).flat(), [count, shape.length]);

export function splitsOf(lengths) {
  const splits = [0];
  for (const length of lengths) splits.push(splits.at(-1) + length);
  return splits;
}

/** The row splits of each level of a ragged tensor. */
function nestedSplits(g, rows) {
  let count = rows;
  return listOf(g.integer(1, 3), () => {
    const splits = splitsOf(listOf(count, () => g.integer(0, 3)));
    count = splits.at(-1);
    return splits;
  });
}

const segments = (averages) => (g) => {
  const data = g.array([g.integer(1, 6), ...g.shape(0, 2, { size: 40 })]);
  const indices = g.ints([g.count(12)], 0, data.shape[0] - 1);
  const ids = indices.re.map(() => g.integer(0, 5)).sort();
  const length = sizeOf(data.shape.slice(1));
  const valueAt = ([segment], i) => {
    const rows = indices.re.filter((_, k) => ids[k] === segment);
    const divisor = averages ? Math.max(rows.length, 1) : 1;
    return [0, 1].map(
      (plane) =>
        sumOf(rows.map((row) => pairAt(data, row * length + (i % length))[plane])) / divisor,
    );
  };
  const expected = () => tabulate(g.dtype, data.shape.with(0, (ids.at(-1) ?? -1) + 1), valueAt);
  return { inputs: { data, indices, segmentIds: intsOf(ids) }, expected, ulps: 8, floor: 1 };
};

export const SPARSE = {
  SparseFillEmptyRows(g) {
    const shape = listOf(g.integer(1, 3), () => g.integer(1, 6));
    const [count, rank] = [g.count(9), shape.length];
    const indices = placesIn(g, shape, count);
    const [values, defaultValue] = [anyValues(g, [count]), anyValues(g, [])];
    const rows = listOf(shape[0], (row) =>
      range(count).filter((k) => indices.re[k * rank] === row),
    );
    // TensorFlow keeps the order within a row.
    const entries = rows.flatMap((list, row) =>
      list.length > 0 ? list.map((k) => ({ k })) : [{ row }],
    );
    const placeOf = ({ k, row }) =>
      listOf(rank, (i) => (row === undefined ? indices.re[k * rank + i] : i ? 0 : row));
    const valueAt = ({ k }) => (k === undefined ? pairAt(defaultValue, 0) : pairAt(values, k));
    const expected = () => [
      intsOf(entries.flatMap(placeOf), [entries.length, rank]),
      arrayOf(g.dtype, [entries.length], entries.map(valueAt)),
      arrayOf(
        'bool',
        [shape[0]],
        rows.map((list) => list.length === 0),
      ),
      intsOf(listOf(count, (k) => entries.findIndex((entry) => entry.k === k))),
    ];
    return { inputs: { indices, values, denseShape: intsOf(shape), defaultValue }, expected };
  },
  SparseReshape(g, name) {
    const shape = g.shape(1, 5, { least: 1 });
    const wanted = g.shuffled([sizeOf(shape.slice(0, 2)), ...shape.slice(2), 1]);
    const places = placesIn(g, shape, g.count(9));
    const inputs = {
      inputIndices: arrayOf(g.dtype, places.shape, places.re),
      inputShape: intsOf(shape),
      newShape: intsOf(g.flag() ? wanted : wanted.with(g.axis(wanted.length), -1)),
    };
    return asOnCpu(name, inputs, {}, ['int32', 'int32']);
  },
  SparseSegmentSum: segments(false),
  SparseSegmentMean: segments(true),

  RaggedGather(g) {
    const rows = g.integer(1, 5);
    const levels = nestedSplits(g, rows);
    const values = anyValues(g, [levels.at(-1).at(-1), ...g.shape(0, 2, { size: 6 })]);
    const indices = g.ints([g.count(6)], 0, rows - 1);
    const expected = () => {
      let picks = indices.re;
      const splits = levels.map((level) => {
        const children = picks.map((row) =>
          listOf(level[row + 1] - level[row], (i) => level[row] + i),
        );
        picks = children.flat();
        return intsOf(splitsOf(children.map((list) => list.length)));
      });
      const source = (index) => index.with(0, picks[index[0]]);
      return [...splits, moved(values, values.shape.with(0, picks.length), source)];
    };
    const paramsNestedSplits = levels.map((level) => intsOf(level));
    const attrs = { outputRaggedRank: levels.length };
    return { inputs: { paramsNestedSplits, paramsDenseValues: values, indices }, attrs, expected };
  },
  RaggedRange(g) {
    const count = g.count(5);
    const [starts, limits] = listOf(2, () => g.array([count], { low: -3, high: 3 }));
    const deltas = g.array(g.flag() ? [count] : [], { low: 0.25 });
    const sign = g.dtype === 'int32' || !isWhole(g.dtype) ? g.pick([1, -1]) : 1;
    deltas.re = deltas.re.map((delta) => sign * (delta || 1));
    const expected = () => {
      const rows = starts.re.map((start, row) => {
        const delta = deltas.re[row] ?? deltas.re[0];
        return listOf(Math.ceil((limits.re[row] - start) / delta), (i) => start + i * delta);
      });
      const values = rows.flat();
      return [
        intsOf(splitsOf(rows.map((row) => row.length))),
        arrayOf(g.dtype, [values.length], values),
      ];
    };
    return { inputs: { starts, limits, deltas }, expected, ulps: 4, floor: 3 };
  },
  RaggedTensorToTensor(g) {
    const rows = g.count(5);
    const levels = nestedSplits(g, rows);
    const inner = g.shape(0, 1, { size: 5 });
    const values = anyValues(g, [levels.at(-1).at(-1), ...inner]);
    const defaultValue = anyValues(g, []);
    const lengths = levels.map((level) => level.slice(1).map((end, row) => end - level[row]));
    const given = listOf(levels.length + 1, () => g.pick([-1, -1, g.count(4)]));
    const needed = [rows, ...lengths.map((list) => Math.max(0, ...list))];
    const source = (index) => {
      let row = index[0];
      for (const [depth, level] of levels.entries()) {
        if (!(index[depth + 1] < lengths[depth][row])) return undefined;
        row = level[row] + index[depth + 1];
      }
      return [row, ...index.slice(given.length)];
    };
    const shape = [...given.map((extent, axis) => (extent < 0 ? needed[axis] : extent)), ...inner];
    const rowIds = lengths.map((list) =>
      intsOf(list.flatMap((length, row) => listOf(length, () => row))),
    );
    const [rowPartitionTensors, rowPartitionTypes] = g.flag()
      ? [levels.map((level) => intsOf(level)), levels.map(() => 'ROW_SPLITS')]
      : [
          [intsOf([rows], []), ...rowIds],
          ['FIRST_DIM_SIZE', ...levels.map(() => 'VALUE_ROWIDS')],
        ];
    return {
      inputs: { shape: intsOf([...given, ...inner]), values, defaultValue, rowPartitionTensors },
      attrs: { rowPartitionTypes },
      expected: () => moved(values, shape, source, pairAt(defaultValue, 0)),
    };
  },
};
