import {
  arithmeticOf,
  arrayOf,
  inexactOf,
  isComplex,
  isWhole,
  listOf,
  mapIndices,
  mapLines,
  numberOf,
  offsetOf,
  pairAt,
  range,
  sizeOf,
  sumOf,
} from '../support/arrays.mjs';
import { NON_FINITE } from '../support/draws.mjs';

const summands = (g, shape) => g.array(shape, { specials: isWhole(g.dtype) || NON_FINITE });
const ordered = (g, shape) => g.array(shape, { specials: g.flag() || NON_FINITE });

/** Near the unit circle, so that long products neither vanish nor overflow. */
function factors(g, shape) {
  if (isWhole(g.dtype)) return summands(g, shape);
  const reach = Math.min(0.5, 10 / sizeOf(shape));
  const specials = isComplex(g.dtype) ? undefined : [...NON_FINITE, 0, -1];
  const { im } = g.array(shape, { low: -reach, high: reach });
  return { ...g.array(shape, { low: 1 - reach, high: 1 + reach, specials }), im };
}

const sumAccuracy = (terms) => ({ ulps: 4 + Math.sqrt(terms) / 2, floor: Math.sqrt(terms) });
const productAccuracy = (terms) => ({ ulps: 2 * terms });
const anyZero = () => ({ ulps: 0 });

/** `fold` gets the pairs that make one result, and the operand's dtype. */
function reduction(draw, resultOf, accuracyOf, fold, key = 'axis') {
  return (g) => {
    const x = draw(g, g.shape());
    const rank = x.shape.length;
    const given = g.chance(0.2) ? null : g.axes(rank);
    const axes = given ?? range(rank);
    const keepDims = g.flag();
    const kept = x.shape.map((extent, axis) => (axes.includes(axis) ? 1 : extent));
    const expected = () => {
      const groups = listOf(sizeOf(kept), () => []);
      mapIndices(x.shape, (index, i) => {
        const place = index.map((at, axis) => (axes.includes(axis) ? 0 : at));
        groups[offsetOf(kept, place)].push(pairAt(x, i));
      });
      const shape = kept.filter((_, axis) => keepDims || !axes.includes(axis));
      return arrayOf(
        resultOf(g.dtype),
        shape,
        groups.map((group) => fold(group, g.dtype)),
      );
    };
    return {
      inputs: { x },
      attrs: { [key]: given?.map((axis) => g.signed(axis, rank)), keepDims },
      expected,
      ...accuracyOf(sizeOf(axes.map((axis) => x.shape[axis]))),
    };
  };
}

const same = (dtype) => dtype;
const LIMITS = { bool: [0, 1], int32: [-(2 ** 31), 2 ** 31 - 1] };
const extreme = (choose, side) => (pairs, dtype) =>
  pairs.reduce((best, [x]) => choose(best, x), (LIMITS[dtype] ?? [-Infinity, Infinity])[side]);

function mean(pairs, dtype) {
  const meanOf = (plane) => sumOf(pairs.map((pair) => pair[plane])) / pairs.length;
  return isComplex(dtype) ? [meanOf(0), meanOf(1)] : meanOf(0);
}

/** The first of the best. As in TensorFlow, NaN is never better. */
const position = (isBetter, worst) => (g) => {
  const x = ordered(g, g.shape(1, 16, { least: 1 }));
  const axis = g.axis(x.shape.length);
  const find = (line) => {
    let [best, place] = [worst, 0];
    for (const [i, [value]] of line.entries())
      if (isBetter(value, best)) [best, place] = [value, i];
    return [place];
  };
  return {
    inputs: { x },
    attrs: { axis: g.signed(axis, x.shape.length) },
    expected: () => ({ ...mapLines(x, axis, 1, 'int32', find), shape: x.shape.toSpliced(axis, 1) }),
  };
};

const scan = (draw, operation, start, accuracyOf) => (g) => {
  const x = draw(g, g.shape(1));
  const axis = g.axis(x.shape.length);
  const [exclusive, reverse] = [g.flag(), g.flag()];
  const combine = arithmeticOf(g.dtype)[operation];
  const running = (line) => {
    const totals = [start];
    for (const value of reverse ? line.toReversed() : line)
      totals.push(combine(totals.at(-1), value));
    const kept = exclusive ? totals.slice(0, -1) : totals.slice(1);
    return reverse ? kept.toReversed() : kept;
  };
  return {
    inputs: { x },
    attrs: { axis: g.signed(axis, x.shape.length), exclusive, reverse },
    expected: () => mapLines(x, axis, x.shape[axis], numberOf(g.dtype), running),
    ...accuracyOf(x.shape[axis]),
  };
};

export const REDUCTION = {
  Sum: reduction(summands, numberOf, sumAccuracy, (pairs, dtype) =>
    pairs.reduce(arithmeticOf(dtype).add, [0, 0]),
  ),
  Mean: reduction(
    (g, shape) => g.array(shape, { specials: NON_FINITE }),
    inexactOf,
    () => ({ ulps: 8, floor: 1 }),
    mean,
  ),
  Prod: reduction(factors, numberOf, productAccuracy, (pairs, dtype) =>
    pairs.reduce(arithmeticOf(dtype).multiply, [1, 0]),
  ),
  Max: reduction(ordered, same, anyZero, extreme(Math.max, 0), 'reductionIndices'),
  Min: reduction(ordered, same, anyZero, extreme(Math.min, 1)),
  All: reduction(ordered, same, anyZero, (pairs) => pairs.every(([x]) => x)),
  Any: reduction(ordered, same, anyZero, (pairs) => pairs.some(([x]) => x)),
  ArgMax: position((a, b) => a > b, -Infinity),
  ArgMin: position((a, b) => a < b, Infinity),
  Cumsum: scan(summands, 'add', [0, 0], (terms) => ({
    ...sumAccuracy(terms),
    ulps: 4 + 2 * Math.sqrt(terms),
  })),
  Cumprod: scan(factors, 'multiply', [1, 0], productAccuracy),

  Softmax(g) {
    const logits = g.array(g.shape(1), {
      low: -4,
      high: 4,
      specials: [...NON_FINITE, 1000, -1000],
    });
    const dim = g.axis(logits.shape.length);
    const normalize = (line) => {
      const largest = extreme(Math.max, 0)(line);
      const weights = line.map(([x]) => Math.exp(x - largest));
      const total = sumOf(weights);
      return weights.map((weight) => weight / total);
    };
    return {
      inputs: { logits },
      attrs: { dim: g.signed(dim, logits.shape.length) },
      expected: () => mapLines(logits, dim, logits.shape[dim], inexactOf(g.dtype), normalize),
      ulps: 16 + Math.sqrt(logits.shape[dim]),
    };
  },
};
