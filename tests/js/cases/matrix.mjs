import {
  arithmeticOf,
  arrayOf,
  broadcastOffset,
  broadcastShape,
  inexactOf,
  isComplex,
  isWhole,
  listOf,
  mapIndices,
  numberOf,
  offsetOf,
  pairAt,
  range,
  sizeOf,
  tabulate,
  transposed,
} from '../support/arrays.mjs';
import { NON_FINITE } from '../support/draws.mjs';

const ACTIVATIONS = {
  linear: (x) => x,
  relu: (x) => Math.max(x, 0),
  relu6: (x) => Math.min(Math.max(x, 0), 6),
  elu: (x) => (x < 0 ? Math.expm1(x) : x),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  prelu: (x, slope) => (x < 0 ? x * slope : x),
  leakyrelu: (x, slope) => (x < 0 ? x * slope : x),
};

/** For a sum of this many products of values up to 1. */
export const dotAccuracy = (terms) => ({
  ulps: 4 + Math.sqrt(terms) / 2,
  floor: Math.sqrt(terms) + 1,
});

/** A bias and an activation for a result of this shape, channels last, and what they do to it. */
export function fusionOf(g, shape) {
  const activation = isComplex(g.dtype) ? 'linear' : g.pick(Object.keys(ACTIVATIONS));
  const operand = () => g.array(g.pick([shape.slice(-1), shape.slice(-1), [], [1]]));
  const inputs = {};
  if (g.chance(0.7)) inputs.bias = operand();
  if (activation === 'prelu') inputs.preluActivationWeights = operand();
  const leakyreluAlpha = g.real(-1, 1);
  const apply = (sums) => {
    const keepsDType = ['linear', 'relu', 'relu6'].includes(activation);
    return tabulate(keepsDType ? sums.dtype : inexactOf(sums.dtype), shape, (index, i) => {
      const at = (x) => x && pairAt(x, broadcastOffset(x.shape, index));
      const [re, im] = arithmeticOf(g.dtype).add(pairAt(sums, i), at(inputs.bias) ?? [0, 0]);
      const slope = at(inputs.preluActivationWeights)?.[0] ?? leakyreluAlpha;
      return [ACTIVATIONS[activation](re, slope), im];
    });
  };
  return { inputs, attrs: { activation, leakyreluAlpha }, apply };
}

/** Rows, depth and columns. The large ones are square, deep, narrow, flat, or have a vector. */
function extentsOf(g) {
  if (!g.isLarge) return listOf(3, () => g.count(g.pick([1, 5, 20, 40])));
  const most = g.pick([
    [150, 150, 150],
    [30, 1700, 40],
    [600, 700, 4],
    [5, 600, 600],
    [1, 1200, 600],
    [900, 1200, 1],
    [300, 4, 300],
  ]);
  return most.map((n) => g.integer(Math.ceil(n / 3), n));
}

function product(a, b, shape) {
  const [depth, columns] = b.shape.slice(-2);
  return tabulate(numberOf(a.dtype), shape, (index) => {
    const row = broadcastOffset(a.shape, index.with(-1, 0));
    const column = broadcastOffset(b.shape, index.with(-2, 0));
    let [re, im] = [0, 0];
    for (let k = 0; k < depth; k++) {
      const i = row + k;
      const j = column + k * columns;
      if (isWhole(a.dtype)) re = (re + Math.imul(a.re[i], b.re[j])) | 0;
      else re += a.re[i] * b.re[j];
      if (!a.im) continue;
      re -= a.im[i] * b.im[j];
      im += a.re[i] * b.im[j] + a.im[i] * b.re[j];
    }
    return [re, im];
  });
}

const matMul = (isFused) => (g) => {
  const [rows, depth, columns] = extentsOf(g);
  const batch = listOf(g.integer(0, g.isLarge ? 1 : 3), () => g.count(3));
  const specials = g.dtype === 'int32' && !isFused ? true : NON_FINITE;
  const a = g.array([...g.within(batch), rows, depth], { specials });
  const b = g.array([...g.within(batch), depth, columns], { specials });
  const shape = [...broadcastShape(a.shape.slice(0, -2), b.shape.slice(0, -2)), rows, columns];
  const [transposeA, transposeB] = [g.flag(), g.flag()];
  const given = (x, swaps) => {
    const axes = range(x.shape.length);
    return swaps ? transposed(x, [...axes.slice(0, -2), axes.at(-1), axes.at(-2)]) : x;
  };
  const fusion = isFused ? fusionOf(g, shape) : { apply: (sums) => sums };
  return {
    inputs: { a: given(a, transposeA), b: given(b, transposeB), ...fusion.inputs },
    attrs: { transposeA, transposeB, ...fusion.attrs },
    expected: () => fusion.apply(product(a, b, shape)),
    ...dotAccuracy(depth),
  };
};

export const MATRIX = {
  BatchMatMul: matMul(false),
  _FusedMatMul: matMul(true),

  Einsum(g) {
    const extents = listOf(5, () => g.count(g.isLarge ? 10 : 4));
    const terms = listOf(g.integer(1, 2), () => g.axes(5));
    const used = [...new Set(terms.flat())];
    const output = g.shuffled(used.filter(g.flag));
    const shapeOf = (labels) => labels.map((label) => extents[label]);
    const operands = terms.map((labels) => g.array(shapeOf(labels)));
    const text = (labels) => labels.map((label) => 'abcXY'[label]).join('');
    const { add, multiply } = arithmeticOf(g.dtype);
    const expected = () => {
      const sums = listOf(sizeOf(shapeOf(output)), () => [0, 0]);
      mapIndices(shapeOf(used), (index) => {
        const offsetIn = (labels) =>
          offsetOf(
            shapeOf(labels),
            labels.map((label) => index[used.indexOf(label)]),
          );
        const term = operands.map((x, k) => pairAt(x, offsetIn(terms[k]))).reduce(multiply);
        sums[offsetIn(output)] = add(sums[offsetIn(output)], term);
      });
      return arrayOf(numberOf(g.dtype), shapeOf(output), sums);
    };
    const attrs = { equation: `${terms.map(text)}->${text(output)}` };
    const summed = used.filter((label) => !output.includes(label));
    return { inputs: operands, attrs, expected, ...dotAccuracy(sizeOf(shapeOf(summed))) };
  },
};
