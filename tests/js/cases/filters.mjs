import assert from 'node:assert/strict';
import {
  arrayOf,
  broadcastOffset,
  broadcastShape,
  complexOf,
  floatOf,
  inexactOf,
  isComplex,
  isWhole,
  linesOf,
  listOf,
  mapIndices,
  mapLines,
  offsetOf,
  pairAt,
  plus,
  sizeOf,
  tabulate,
  times,
} from '../support/arrays.mjs';
import { sizeOfValues, ZERO } from './spectral.mjs';

const batchOf = (g) => listOf(g.integer(0, 2), () => g.count(3));
const pairsOf = (x) => x.re.map((_, i) => pairAt(x, i));
const rowsOf = (x) =>
  linesOf(x.shape, x.shape.length - 1).map((line) => line.map((i) => pairAt(x, i)));
const minus = ([a, b], [c, d]) => [a - c, b - d];
const inverse = ([a, b]) => [a / (a * a + b * b), -b / (a * a + b * b)];

/** Coefficients have a dtype of their own, and make a real signal complex if they are. */
const coefficientTypeOf = (g) => g.pick(['float32', 'float64', 'float64', 'complex128']);
const filteredTypeOf = (x, coefficients) =>
  isComplex(coefficients) ? complexOf(x.dtype) : inexactOf(x.dtype);

/** Which outputs of the full convolution NumPy's mode keeps. */
function keptBy(mode, samples, taps) {
  const [shorter, longer] = [Math.min(samples, taps), Math.max(samples, taps)];
  const length = { full: longer + shorter - 1, same: longer, valid: longer - shorter + 1 }[mode];
  return { first: (longer + shorter - 1 - length) >> 1, length };
}

/** A slow wave that fades to nothing at both ends comes out as the same wave, at the other rate. */
function slowWaveOf(g) {
  const [from, to] = listOf(2, () => g.pick([1, 2, 3, 147, 160, 8000, 44100, g.integer(1, 50000)]));
  const factor = Math.min(Math.max(to / from, 1 / 20), 20);
  const rates = { from, to: Math.max(Math.round(from * factor), 1) };
  const slowest = Math.min(rates.to / from, 1);
  const samples = Math.ceil(g.integer(300, g.isLarge ? 3000 : 400) / slowest);
  // Whole numbers cannot be smooth, so those rows are large and the bound is for their rounding.
  const [height, bound] = { bool: [1, 2], int32: [2 ** 20, 2e-4] }[g.dtype] ?? [1, 2e-4];
  const batch = batchOf(g);
  const wave = (row, time) => {
    const turn = ((row + 1) / (sizeOf(batch) + 1)) * 2.5 * slowest * time;
    const level = height * Math.exp(-(((10 * time) / samples - 5) ** 2));
    return [level * Math.cos(turn), level * Math.sin(turn)];
  };
  const lowest = g.dtype === 'int32' ? -height : 0;
  const stored = (pair) => (isWhole(g.dtype) ? Math.max(Math.round(pair[0]), lowest) : pair);
  const x = tabulate(g.dtype, [...batch, samples], (_, i) =>
    stored(wave(Math.floor(i / samples), i % samples)),
  );
  const length = Math.ceil((samples * rates.to) / from);
  const assertLast = (count, y) => {
    assert.deepEqual([y.dtype, y.shape], [inexactOf(g.dtype), [...batch, count]]);
    for (let i = 0; i < y.re.length; i++) {
      const output = length - count + (i % count);
      const wanted = wave(Math.floor(i / count), (output * from) / rates.to);
      const error = Math.hypot(y.re[i] - wanted[0], y.im ? y.im[i] - wanted[1] : 0);
      assert(error <= bound * height, `sample ${i} is off by ${error}`);
    }
  };
  return { x, rates, length, assertLast };
}

/** NumPy's `convolve`, on lists of pairs. */
export function convolved(signal, taps, mode) {
  const { first, length } = keptBy(mode, signal.length, taps.length);
  return listOf(length, (i) => {
    let sum = ZERO;
    const last = Math.min(first + i, taps.length - 1);
    for (let k = Math.max(first + i - signal.length + 1, 0); k <= last; k++) {
      sum = plus(sum, times(signal[first + i - k], taps[k]));
    }
    return sum;
  });
}

function convolveRows(g, mode) {
  const batch = listOf(g.integer(0, 2), () => g.count(2));
  const x = g.array([...batch, g.integer(1, g.isLarge ? 2000 : 50)]);
  const kernel = g.array([g.integer(1, g.isLarge ? 400 : 20)]);
  const { length } = keptBy(mode, x.shape.at(-1), kernel.re.length);
  const expected = () =>
    mapLines(x, batch.length, length, inexactOf(g.dtype), (line) =>
      convolved(line, pairsOf(kernel), mode),
    );
  return { inputs: { x, kernel }, expected, taps: kernel.re.length };
}

/** Along several axes, with a batch of kernels. */
function convolveBlocks(g, mode, dims) {
  const batch = listOf(g.integer(0, 2), () => g.integer(1, 3));
  const [extents, taps] = [g.isLarge ? 30 : 12, 7].map((most) =>
    listOf(dims, () => g.integer(1, dims === 3 ? most >> 1 : most)),
  );
  const [x, kernel] = [extents, taps].map((last) => g.array([...g.within(batch), ...last]));
  const kept = extents.map((n, axis) => keptBy(mode, n, taps[axis]));
  const [xBatch, kernelBatch] = [x, kernel].map(({ shape }) => shape.slice(0, -dims));
  const shape = [...broadcastShape(xBatch, kernelBatch), ...kept.map(({ length }) => length)];
  const sumAt = (index) => {
    const [outer, place] = [index.slice(0, -dims), index.slice(-dims)];
    const firstSample = broadcastOffset(xBatch, outer) * sizeOf(extents);
    const firstTap = broadcastOffset(kernelBatch, outer) * sizeOf(taps);
    return mapIndices(taps, (tap, k) => {
      const from = tap.map((t, axis) => kept[axis].first + place[axis] - t);
      if (from.some((i, axis) => i < 0 || i >= extents[axis])) return ZERO;
      return times(pairAt(x, firstSample + offsetOf(extents, from)), pairAt(kernel, firstTap + k));
    }).reduce(plus);
  };
  const expected = () => tabulate(inexactOf(g.dtype), shape, sumAt);
  return { inputs: { x, kernel }, expected, taps: sizeOf(taps) };
}

/** The factors of a polyphase filter, and the pairs of an input and an output that a tap joins. */
function polyphaseOf(g) {
  const attrs = {
    up: g.integer(1, 7),
    down: g.integer(1, 7),
    offset: g.pick([0, g.integer(-9, 9)]),
  };
  const tapBetween = (j, m) => m * attrs.down + attrs.offset - j * attrs.up;
  const [samples, taps] = g.isLarge
    ? [g.integer(300, 600), g.integer(50, 200)]
    : [g.integer(1, 40), g.integer(1, 25)];
  return { attrs, tapBetween, samples, taps };
}

/** The difference equation, in the transposed direct form II. It changes `state`. */
function recurred(line, b, a, state) {
  return line.map((x) => {
    const y = plus(times(b[0], x), state[0] ?? ZERO);
    for (const k of state.keys())
      state[k] = plus(
        state[k + 1] ?? ZERO,
        minus(times(b[k + 1] ?? ZERO, x), times(a[k + 1] ?? ZERO, y)),
      );
    return y;
  });
}

const inDirection = (backward, line) => (backward ? line.toReversed() : line);

export const FILTERS = {
  Convolve(g) {
    const [mode, method] = [g.pick(['full', 'same', 'valid']), g.pick(['auto', 'direct', 'fft'])];
    const dims = g.pick([undefined, undefined, 1, 2, 3]);
    const { inputs, expected, taps } = dims ? convolveBlocks(g, mode, dims) : convolveRows(g, mode);
    const floor = sizeOfValues(g) ** 2 * Math.sqrt(taps);
    return { inputs, attrs: { mode, method, dims }, expected, ulps: 16, floor };
  },

  Upfirdn(g) {
    const { attrs, tapBetween, samples, taps: count } = polyphaseOf(g);
    const x = g.array([...batchOf(g), samples]);
    const taps = g.array([count], { type: coefficientTypeOf(g) });
    const given = g.flag() ? undefined : g.count(60);
    const length = given ?? Math.ceil(((samples - 1) * attrs.up + count) / attrs.down);
    const weights = pairsOf(taps);
    const filtered = (line) =>
      listOf(length, (m) =>
        line.reduce(
          (sum, value, j) => plus(sum, times(value, weights[tapBetween(j, m)] ?? ZERO)),
          ZERO,
        ),
      );
    return {
      inputs: { taps, x },
      only: g.dtype,
      attrs: { ...attrs, length: given },
      expected: () =>
        mapLines(x, x.shape.length - 1, length, filteredTypeOf(x, taps.dtype), filtered),
      ulps: 8,
      floor: sizeOfValues(g) * Math.sqrt(count),
    };
  },
  UpfirdnBackpropTaps(g) {
    const { attrs, tapBetween, samples, taps: length } = polyphaseOf(g);
    const batch = batchOf(g);
    const [x, y] = [samples, g.count(samples)].map((n) => g.array([...batch, n]));
    const expected = () => {
      const [sums, outputs] = [listOf(length, () => ZERO), rowsOf(y)];
      for (const [row, line] of rowsOf(x).entries()) {
        for (const [m, output] of outputs[row].entries()) {
          for (const [j, input] of line.entries()) {
            const k = tapBetween(j, m);
            if (k >= 0 && k < length) sums[k] = plus(sums[k], times(input, output));
          }
        }
      }
      return arrayOf(inexactOf(g.dtype), [length], sums);
    };
    const floor = sizeOfValues(g) ** 2 * Math.sqrt(x.re.length);
    return { inputs: { x, y }, attrs: { ...attrs, length }, expected, ulps: 16, floor };
  },

  Resample(g) {
    const { x, rates, length, assertLast } = slowWaveOf(g);
    return { inputs: { x }, attrs: rates, verify: ([y]) => assertLast(length, y) };
  },

  /** The last piece of a signal, with all before it held. */
  ResamplePiece(g) {
    const { x, rates, length, assertLast } = slowWaveOf(g);
    const [batch, samples] = [x.shape.slice(0, -1), x.shape.at(-1)];
    const part = (dtype, first, count) =>
      tabulate(dtype, [...batch, count], (_, i) => {
        const pair = pairAt(x, Math.floor(i / count) * samples + first + (i % count));
        return isComplex(dtype) ? pair : pair[0];
      });
    const position = g.integer(1, samples - 1);
    const verify = ([y]) => {
      assert(y.shape.at(-1) >= length - Math.ceil((position * rates.to) / rates.from));
      assertLast(y.shape.at(-1), y);
    };
    const held = part(inexactOf(g.dtype), 0, position);
    const inputs = { x: part(g.dtype, position, samples - position), held };
    return { inputs, attrs: { ...rates, position, isLast: true }, verify };
  },

  Sosfilt(g) {
    const [sections, batch, backward] = [g.integer(1, 6), batchOf(g), g.flag()];
    const x = g.array([...batch, g.count(g.isLarge ? 3000 : 40)]);
    const sos = g.array([sections, 6], { type: coefficientTypeOf(g), low: -0.3, high: 0.3 });
    for (let s = 0; s < sections; s++) {
      sos.re[6 * s + 3] = 1;
      if (sos.im) sos.im[6 * s + 3] = 0;
    }
    const rows = sizeOf(batch);
    const state =
      g.flag() && g.array([sections, ...batch, 2], { type: g.pick(['float32', floatOf(g.dtype)]) });
    const expected = () => {
      const states = listOf(sections * rows, (i) =>
        [0, 1].map((k) => (state ? pairAt(state, 2 * i + k) : ZERO)),
      );
      const all = pairsOf(sos);
      const lines = listOf(rows, (row) => {
        let line = inDirection(backward, rowsOf(x)[row]);
        for (let s = 0; s < sections; s++)
          line = recurred(
            line,
            all.slice(6 * s, 6 * s + 3),
            all.slice(6 * s + 3, 6 * s + 6),
            states[s * rows + row],
          );
        return inDirection(backward, line);
      });
      const y = arrayOf(filteredTypeOf(x, sos.dtype), x.shape, lines.flat());
      return state ? [y, arrayOf(filteredTypeOf(state, y.dtype), state.shape, states.flat())] : y;
    };
    const inputs = { sos, x, ...(state && { state }) };
    return {
      inputs,
      only: g.dtype,
      attrs: { backward },
      expected,
      ulps: 8,
      floor: sizeOfValues(g),
    };
  },
  Lfilter(g) {
    const [type, backward] = [coefficientTypeOf(g), g.flag()];
    const x = g.array([...batchOf(g), g.count(g.isLarge ? 3000 : 40)]);
    const [b, a] = listOf(2, () => g.array([g.integer(1, 7)], { type }));
    a.re[0] = 12;
    const scaled = (coefficients) =>
      pairsOf(coefficients).map((c) => times(c, inverse(pairAt(a, 0))));
    const order = Math.max(b.re.length, a.re.length) - 1;
    const state =
      g.flag() &&
      g.array([...x.shape.slice(0, -1), order], { type: g.pick(['float32', floatOf(g.dtype)]) });
    const expected = () => {
      const rows = sizeOf(x.shape.slice(0, -1));
      const states = listOf(rows, (row) =>
        listOf(order, (k) => (state ? pairAt(state, row * order + k) : ZERO)),
      );
      const lines = listOf(rows, (row) => {
        const line = inDirection(backward, rowsOf(x)[row]);
        return inDirection(backward, recurred(line, scaled(b), scaled(a), states[row]));
      });
      const y = arrayOf(filteredTypeOf(x, type), x.shape, lines.flat());
      return state ? [y, arrayOf(filteredTypeOf(state, y.dtype), state.shape, states.flat())] : y;
    };
    return {
      inputs: { b, a, x, ...(state && { state }) },
      only: g.dtype,
      attrs: { backward },
      expected,
      ulps: 8,
      floor: sizeOfValues(g),
    };
  },

  Unwrap(g) {
    const x = g.array(g.shuffled([g.count(g.isLarge ? 3000 : 40), ...batchOf(g)]), {
      low: -9,
      high: 9,
    });
    const axis = g.integer(0, x.shape.length - 1);
    const unwrapped = (line) => {
      let turns = 0;
      return line.map(([phase], i) => {
        turns += i > 0 ? Math.round((phase - line[i - 1][0]) / (2 * Math.PI)) : 0;
        return [phase - 2 * Math.PI * turns, 0];
      });
    };
    return {
      inputs: { x },
      attrs: { axis: g.signed(axis, x.shape.length) },
      expected: () => mapLines(x, axis, x.shape[axis], inexactOf(g.dtype), unwrapped),
      ulps: 2,
      floor: 9,
    };
  },
};
