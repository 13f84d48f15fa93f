import {
  arrayOf,
  broadcastOffset,
  broadcastShape,
  complexOf,
  DTYPES,
  intsOf,
  isComplex,
  isDouble,
  listOf,
  mapIndices,
  moved,
  pairAt,
  range,
  realOf,
  rounded,
  sizeOf,
  sumOf,
  tabulate,
  transposed,
} from '../support/arrays.mjs';
import { asOnCpu } from '../support/cpu.mjs';
import { NON_FINITE } from '../support/draws.mjs';

export const anyValues = (g, shape) =>
  g.array(shape, { specials: !isComplex(g.dtype) || [...NON_FINITE, -0] });

const filled = (dtype, shape, value) => tabulate(dtype, shape, () => value);
const constantOf = (g) => (g.dtype === 'string' ? 0 : g.array([], { type: realOf(g.dtype) }).re[0]);
const margins = (g, extents, most) => extents.map((n) => listOf(2, () => g.integer(0, most(n))));
const paddedShape = (shape, paddings) => shape.map((n, axis) => n + sumOf(paddings[axis]));
const window = (x, axis, start, length) =>
  moved(x, x.shape.with(axis, length), (index) => index.with(axis, index[axis] + start));

const unary = (key, result) => (g) => {
  const x = anyValues(g, g.shape());
  return { inputs: { [key]: x }, expected: () => result(x) };
};

function concatenated(parts, axis) {
  const sources = parts.flatMap((part) => listOf(part.shape[axis], (i) => [part, i]));
  return tabulate(parts[0].dtype, parts[0].shape.with(axis, sources.length), (index) => {
    const [part, i] = sources[index[axis]];
    return pairAt(part, broadcastOffset(part.shape, index.with(axis, i)));
  });
}

/** The positions that Python's `[begin:end:step]` picks. */
function pythonSlice(extent, begin, end, step) {
  const [first, last] = step > 0 ? [0, extent] : [extent - 1, -1];
  const bound = (at) =>
    Math.min(Math.max(at < 0 ? at + extent : at, Math.min(first, last)), Math.max(first, last));
  const picks = [];
  const stop = end === undefined ? last : bound(end);
  for (let i = begin === undefined ? first : bound(begin); (stop - i) * step > 0; i += step)
    picks.push(i);
  return picks;
}

function stridedSlice(g) {
  const x = anyValues(g, g.shape(1, 8));
  const masks = { beginMask: 0, endMask: 0, ellipsisMask: 0, newAxisMask: 0, shrinkAxisMask: 0 };
  const attrs = { begin: [], end: [], strides: [], ...masks };
  const entry = (begin, end, stride, ...maskNames) => {
    for (const mask of maskNames) if (mask) attrs[mask] |= 1 << attrs.begin.length;
    attrs.begin.push(begin);
    attrs.end.push(end);
    attrs.strides.push(stride);
  };
  const picks = [];
  const shape = [];
  const keep = (list) => {
    picks.push(list);
    shape.push(list.length);
  };
  const keepAxes = (count) => {
    for (const extent of x.shape.slice(picks.length, picks.length + count)) keep(range(extent));
  };
  while (picks.length < x.shape.length) {
    const extent = x.shape[picks.length];
    const left = x.shape.length - picks.length;
    if (!attrs.ellipsisMask && picks.length > 0 && g.chance(0.1)) {
      keepAxes(left);
    } else if (!attrs.ellipsisMask && g.chance(0.15)) {
      entry(0, 0, 1, 'ellipsisMask');
      keepAxes(g.integer(0, left));
    } else if (g.chance(0.1)) {
      entry(0, 0, 1, 'newAxisMask');
      shape.push(1);
    } else if (extent > 0 && g.chance(0.15)) {
      const at = g.axis(extent);
      const begin = g.signed(at, extent);
      entry(begin, begin + 1, 1, 'shrinkAxisMask');
      picks.push([at]);
    } else {
      const [begin, end] = listOf(2, () =>
        g.flag() ? undefined : g.integer(-extent - 2, extent + 2),
      );
      const step = g.pick([1, 1, 1, 2, 3, -1, -1, -2]);
      entry(
        begin ?? 1,
        end ?? 1,
        step,
        begin === undefined && 'beginMask',
        end === undefined && 'endMask',
      );
      keep(pythonSlice(extent, begin, end, step));
    }
  }
  const source = (index) => index.map((i, axis) => picks[axis][i]);
  const expected = () => ({
    ...moved(
      x,
      picks.map((list) => list.length),
      source,
    ),
    shape,
  });
  return { inputs: { x }, attrs, expected };
}

/** A tensor of whole blocks, its margins, and for each element of the batched form its place in it. */
function blocksOf(g) {
  const blockShape = listOf(g.integer(1, 3), () => g.integer(1, 3));
  const grid = blockShape.map(() => g.integer(1, 4));
  const [batch, rest] = [g.count(3), g.shape(0, 2, { size: 20 })];
  const edges = grid.map((n, i) => {
    const before = g.integer(0, n * blockShape[i] - 1);
    return [before, g.integer(0, n * blockShape[i] - 1 - before)];
  });
  const spatial = grid.map((n, i) => n * blockShape[i] - sumOf(edges[i]));
  const corners = mapIndices(blockShape, (index) => [...index]);
  const placeOf = ([n, ...index]) => {
    const corner = corners[Math.floor(n / batch)];
    const place = blockShape.map((side, i) => index[i] * side + corner[i] - edges[i][0]);
    const isInside = place.every((at, i) => at >= 0 && at < spatial[i]);
    return isInside && [n % batch, ...place, ...index.slice(grid.length)];
  };
  const batched = [batch * sizeOf(blockShape), ...grid, ...rest];
  return { blockShape, edges, placeOf, batched, space: [batch, ...spatial, ...rest] };
}

export const MOVEMENT = {
  Fill(g) {
    const [shape, number] = [g.shape(), constantOf(g)];
    const value = g.dtype === 'string' ? g.pick(['', 'größe']) : number;
    const attrs = { shape, value, dtype: g.dtype };
    return { inputs: {}, attrs, expected: () => filled(g.dtype, shape, value) };
  },
  ZerosLike: unary('x', (x) => filled(x.dtype, x.shape, 0)),
  OnesLike: unary('x', (x) => filled(x.dtype, x.shape, 1)),
  Range(g) {
    const [start, count] = [constantOf(g), g.count(40)];
    const step = g.pick([-3, -1, 1, 2]) * (g.dtype === 'int32' ? 1 : 0.3);
    const attrs = { start, stop: start + step * Math.max(count - 0.5, 0), step, dtype: g.dtype };
    const expected = () => tabulate(g.dtype, [count], ([i]) => start + i * step);
    return { inputs: {}, attrs, expected, ulps: 1, floor: 1 };
  },
  LinSpace(g) {
    const [start, stop, num] = [g.real(-9, 9), g.real(-9, 9), g.integer(1, 50)];
    const valueAt = ([i]) => start + ((stop - start) * i) / Math.max(num - 1, 1);
    const expected = () => tabulate(g.dtype, [num], valueAt);
    return {
      inputs: {},
      attrs: { start, stop, num, dtype: g.dtype },
      expected,
      ulps: 1,
      floor: isDouble(g.dtype) ? 18 : 1,
    };
  },
  OneHot(g) {
    const depth = g.integer(1, 9);
    const indices = g.ints(g.shape(0, 4, { size: 200 }), -1, depth);
    const attrs = { depth, onValue: constantOf(g) || 1, offValue: constantOf(g), dtype: g.dtype };
    const valueAt = (index, i) =>
      indices.re[Math.floor(i / depth)] === index.at(-1) ? attrs.onValue : attrs.offValue;
    const expected = () => tabulate(g.dtype, [...indices.shape, depth], valueAt);
    return { inputs: { indices }, attrs, expected };
  },
  Diag(g) {
    const x = anyValues(g, g.shape(1, 3, { size: 30 }));
    const size = x.re.length;
    const valueAt = (_, i) => (i % (size + 1) ? 0 : pairAt(x, i / (size + 1)));
    return { inputs: { x }, expected: () => tabulate(g.dtype, [...x.shape, ...x.shape], valueAt) };
  },
  BroadcastArgs(g) {
    const full = g.shape();
    const shapes = [g.within(full), g.within(full)];
    const [s0, s1] = shapes.map((shape) => arrayOf(g.dtype, [shape.length], shape));
    return { inputs: { s0, s1 }, expected: () => intsOf(broadcastShape(...shapes)) };
  },

  Cast(g) {
    const dtype = g.dtype === 'string' ? g.dtype : g.pick(DTYPES.slice(0, -1));
    const x =
      dtype === 'int32' ? g.array(g.shape(), { low: -1e6, high: 1e6 }) : anyValues(g, g.shape());
    const expected = () => tabulate(dtype, x.shape, (_, i) => pairAt(x, i));
    return { inputs: { x }, attrs: { dtype }, expected };
  },
  Complex(g) {
    const full = g.shape();
    const [real, imag] = listOf(2, () => anyValues(g, g.within(full)));
    const valueAt = (index) => [real, imag].map((x) => x.re[broadcastOffset(x.shape, index)]);
    const shape = broadcastShape(real.shape, imag.shape);
    return { inputs: { real, imag }, expected: () => tabulate(complexOf(g.dtype), shape, valueAt) };
  },
  Real: unary('input', (x) => arrayOf(realOf(x.dtype), x.shape, x.re)),
  Imag: unary('input', (x) => tabulate(realOf(x.dtype), x.shape, (_, i) => pairAt(x, i)[1])),
  Conj: unary('x', (x) => ({ ...x, im: x.im?.map((part) => -part) })),

  Identity: unary('x', (x) => x),
  Reshape(g) {
    const x = anyValues(g, g.shape());
    const shape = g.shuffled([...x.shape.slice(1), x.shape[0] ?? 1]);
    const given = x.re.length > 0 && g.flag() ? shape.with(g.axis(shape.length), -1) : shape;
    return { inputs: { x }, attrs: { shape: given }, expected: () => ({ ...x, shape }) };
  },
  ExpandDims(g) {
    const input = anyValues(g, g.shape(0, 15));
    const axis = g.axis(input.shape.length + 1);
    const expected = () => ({ ...input, shape: input.shape.toSpliced(axis, 0, 1) });
    return { inputs: { input }, attrs: { dim: g.signed(axis, input.shape.length + 1) }, expected };
  },
  Transpose(g) {
    const x = anyValues(g, g.shape(1));
    const perm = g.shuffled(range(x.shape.length));
    return { inputs: { x }, attrs: { perm }, expected: () => transposed(x, perm) };
  },
  Reverse(g) {
    const x = anyValues(g, g.shape());
    const axes = g.axes(x.shape.length);
    const source = (index) =>
      index.map((i, axis) => (axes.includes(axis) ? x.shape[axis] - 1 - i : i));
    const dims = axes.map((axis) => g.signed(axis, x.shape.length));
    return { inputs: { x }, attrs: { dims }, expected: () => moved(x, x.shape, source) };
  },
  Tile(g) {
    const x = anyValues(g, g.shape(0, 16, { size: g.isLarge ? 5000 : 60 }));
    const repeated = g.axes(x.shape.length).slice(0, 3);
    const reps = x.shape.map((_, axis) => (repeated.includes(axis) ? g.count(4) : 1));
    const shape = x.shape.map((n, axis) => n * reps[axis]);
    const source = (index) => index.map((i, axis) => i % x.shape[axis]);
    return { inputs: { x }, attrs: { reps }, expected: () => moved(x, shape, source) };
  },
  DepthToSpace(g) {
    const [batch, height, width, depth] = listOf(4, () => g.count(4));
    const side = g.integer(2, 3);
    const x = anyValues(g, [batch, height, width, depth * side * side]);
    const source = ([n, y, across, c]) => [
      n,
      Math.floor(y / side),
      Math.floor(across / side),
      ((y % side) * side + (across % side)) * depth + c,
    ];
    const dataFormat = g.pick(['NHWC', 'NCHW']);
    const laidOut = (t) => (dataFormat === 'NCHW' ? transposed(t, [0, 3, 1, 2]) : t);
    return {
      inputs: { x: laidOut(x) },
      attrs: { blockSize: side, dataFormat },
      expected: () => laidOut(moved(x, [batch, height * side, width * side, depth], source)),
    };
  },
  SpaceToBatchND(g) {
    const { blockShape, edges, placeOf, batched, space } = blocksOf(g);
    const x = anyValues(g, space);
    const attrs = { blockShape, paddings: edges };
    return { inputs: { x }, attrs, expected: () => moved(x, batched, placeOf) };
  },
  BatchToSpaceND(g) {
    const { blockShape, edges, placeOf, batched, space } = blocksOf(g);
    const x = anyValues(g, batched);
    const sources = new Map(mapIndices(batched, (index) => [`${placeOf(index)}`, [...index]]));
    const expected = () => moved(x, space, (index) => sources.get(`${index}`));
    return { inputs: { x }, attrs: { blockShape, crops: edges }, expected };
  },
  PadV2(g) {
    const x = anyValues(g, g.shape(1, 5, { size: g.isLarge ? 3000 : 60 }));
    const paddings = margins(g, x.shape, () => g.pick([0, 1, 3]));
    const constantValue = constantOf(g);
    const source = (index) => {
      const from = index.map((i, axis) => i - paddings[axis][0]);
      return from.every((i, axis) => i >= 0 && i < x.shape[axis]) && from;
    };
    const expected = () =>
      moved(x, paddedShape(x.shape, paddings), source, rounded(constantValue, g.dtype));
    return { inputs: { x }, attrs: { paddings, constantValue }, expected };
  },
  MirrorPad(g, name) {
    const x = anyValues(g, g.shape(1, 5, { least: 1, size: g.isLarge ? 3000 : 60 }));
    const mode = g.pick(['reflect', 'symmetric', 'edge', 'wrap']);
    if (mode === 'edge' || mode === 'wrap') {
      const paddings = margins(g, x.shape, (n) => (mode === 'edge' ? n + 1 : n));
      const shape = x.shape.map((n, axis) => paddings[axis][0] + n + paddings[axis][1]);
      const inside = (i, n) => (mode === 'edge' ? Math.min(Math.max(i, 0), n - 1) : (i + n) % n);
      const source = (index) =>
        index.map((i, axis) => inside(i - paddings[axis][0], x.shape[axis]));
      return { inputs: { x }, attrs: { paddings, mode }, expected: () => moved(x, shape, source) };
    }
    const paddings = margins(g, x.shape, (n) => (mode === 'reflect' ? n - 1 : n));
    return asOnCpu(name, { x }, { paddings, mode }, [g.dtype]);
  },

  Slice(g) {
    const x = anyValues(g, g.shape(1));
    const begin = x.shape.map((n) => (g.flag() ? 0 : g.integer(0, n >> 1)));
    const size = x.shape.map((n, axis) => (g.flag() ? -1 : g.integer(n >> 1, n - begin[axis])));
    const shape = size.map((n, axis) => (n < 0 ? x.shape[axis] - begin[axis] : n));
    const source = (index) => index.map((i, axis) => i + begin[axis]);
    return { inputs: { x }, attrs: { begin, size }, expected: () => moved(x, shape, source) };
  },
  StridedSlice: stridedSlice,
  Concat(g) {
    const shape = g.shape(1, 16, { size: g.isLarge ? 10_000 : 60 });
    const axis = g.axis(shape.length);
    const parts = listOf(g.integer(1, 5), () => anyValues(g, shape.with(axis, g.count(5))));
    const attrs = { axis: g.signed(axis, shape.length) };
    return { inputs: parts, attrs, expected: () => concatenated(parts, axis) };
  },
  SplitV(g) {
    const shape = g.shape(1, 16, { size: g.isLarge ? 10_000 : 60 });
    const axis = g.axis(shape.length);
    const [isEven, each] = [g.flag(), g.count(5)];
    const sizes = listOf(g.integer(1, 4), () => (isEven ? each : g.count(5)));
    const x = anyValues(g, shape.with(axis, sumOf(sizes)));
    const listed = g.flag() ? sizes : sizes.with(g.axis(sizes.length), -1);
    return {
      inputs: { x },
      attrs: {
        numOrSizeSplits: isEven ? sizes.length : listed,
        axis: g.signed(axis, shape.length),
      },
      expected: () => sizes.map((size, k) => window(x, axis, sumOf(sizes.slice(0, k)), size)),
    };
  },
  Pack(g) {
    const shape = g.shape(0, 15, { size: g.isLarge ? 20_000 : 100 });
    const axis = g.axis(shape.length + 1);
    const parts = listOf(g.integer(1, 5), () => anyValues(g, shape));
    const expanded = parts.map((part) => ({ ...part, shape: shape.toSpliced(axis, 0, 1) }));
    const attrs = { axis: g.signed(axis, shape.length + 1) };
    return { inputs: parts, attrs, expected: () => concatenated(expanded, axis) };
  },
  Unpack(g) {
    const shape = g.shape(0, 15, { size: g.isLarge ? 20_000 : 100 });
    const [axis, count] = [g.axis(shape.length + 1), g.count(5)];
    const value = anyValues(g, shape.toSpliced(axis, 0, count));
    const expected = () => listOf(count, (i) => ({ ...window(value, axis, i, 1), shape }));
    return { inputs: { value }, attrs: { axis: g.signed(axis, shape.length + 1) }, expected };
  },
};
