import {
  complexOf,
  floatOf,
  inexactOf,
  isDouble,
  isWhole,
  listOf,
  mapLines,
  moved,
  range,
  sizeOf,
  tabulate,
} from '../support/arrays.mjs';
import { anyValues } from './movement.mjs';

export const ZERO = [0, 0];
const conjugate = ([re, im]) => [re, -im];

/** The definition. `line` is cropped or zero-padded to `n`. */
export function dft(line, n, sign, scale = 1) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) =>
    listOf(n, (k) => f((sign * 2 * Math.PI * k) / n)),
  );
  const [a, b] = [0, 1].map((plane) => Float64Array.from(line.slice(0, n), (pair) => pair[plane]));
  return listOf(n, (k) => {
    let re = 0;
    let im = 0;
    for (let j = 0, turn = 0; j < a.length; j++, turn = (turn + k) % n) {
      re += a[j] * cos[turn] - b[j] * sin[turn];
      im += a[j] * sin[turn] + b[j] * cos[turn];
    }
    return [scale * re, scale * im];
  });
}

/** The whole spectrum of a real signal, from its first half. */
export const mirrored = (half, n) =>
  listOf(n, (k) => (2 * k <= n ? (half[k] ?? ZERO) : conjugate(half[n - k] ?? ZERO)));

/** Powers of two, smooth lengths, and primes on both sides of the switch to Bluestein's method. */
export const lengthOf = (g) =>
  g.isLarge
    ? g.pick([128, 256, 512, 1024, 360, 1000, 109, 127, 2 * 131, 509, g.integer(65, 700)])
    : g.pick([g.integer(1, 8), g.integer(1, 64), 2 ** g.integer(1, 6)]);

export const sizeOfValues = (g) => (isWhole(g.dtype) ? 4 : 1);

const plainTransform = (sign) => (g) => {
  const n = lengthOf(g);
  const input = g.array([...listOf(g.integer(0, 2), () => g.count(4)), n]);
  const scale = sign > 0 ? 1 / n : 1;
  const expected = () =>
    mapLines(input, input.shape.length - 1, n, complexOf(g.dtype), (line) =>
      dft(line, n, sign, scale),
    );
  return { inputs: { input }, expected, ulps: 32, floor: sizeOfValues(g) * scale * Math.sqrt(n) };
};

const transform = (sign, isReal) => (g) => {
  const others = listOf(g.integer(0, 2), () => g.integer(1, g.isLarge ? 4 : 6));
  const x = g.array(g.shuffled([lengthOf(g), ...others]));
  const rank = x.shape.length;
  const axes = g.shuffled(range(rank)).slice(0, g.integer(1, rank));
  const isHalved = (k) => isReal && k === axes.length - 1;
  const natural = axes.map((axis, k) =>
    isHalved(k) && sign > 0 ? 2 * x.shape[axis] - 2 : x.shape[axis],
  );
  const shape =
    natural.includes(0) || g.chance(0.4)
      ? natural.map((n) => Math.max(1, n + g.integer(-3, 3)))
      : undefined;
  const lengths = shape ?? natural;
  const norm = g.pick([undefined, 'backward', 'ortho', 'forward']);
  const power = norm === 'ortho' ? -0.5 : (norm === 'forward') === sign < 0 ? -1 : 0;
  const along = (z, k) => {
    const n = lengths[k];
    const whole = (line) =>
      dft(isHalved(k) && sign > 0 ? mirrored(line, n) : line, n, sign, n ** power);
    const dtype = isHalved(k) && sign > 0 ? floatOf(g.dtype) : complexOf(g.dtype);
    return mapLines(z, axes[k], isHalved(k) && sign < 0 ? (n >> 1) + 1 : n, dtype, whole);
  };
  return {
    inputs: { x },
    attrs: { shape, axes: axes.map((axis) => g.signed(axis, rank)), norm },
    expected: () => range(axes.length).reduce(along, x),
    ulps: 32,
    floor: sizeOfValues(g) * sizeOf(lengths) ** (0.5 + power),
  };
};

export const SPECTRAL = {
  FFT: plainTransform(-1),
  IFFT: plainTransform(1),
  FFTN: transform(-1, false),
  IFFTN: transform(1, false),
  RFFTN: transform(-1, true),
  IRFFTN: transform(1, true),

  DCT(g) {
    const type = g.integer(1, 4);
    const [n, rows] = g.chance(0.2)
      ? [g.integer(2, 33), 260]
      : [lengthOf(g) + (type === 1), g.count(3)];
    const axis = g.integer(0, 1);
    const x = g.array(axis === 0 ? [n, rows] : [rows, n]);
    const [scale, inputEnds, outputEnds] = listOf(3, () => g.real(0.5, 1));
    const [inputShift, outputShift] = [type % 2 === 0 ? 0.5 : 0, type > 2 ? 0.5 : 0];
    const span = type === 1 ? n - 1 : n;
    const isEnd = (place) => place % span === 0;
    const sumAt = (line, k) =>
      line.reduce((sum, value, j) => {
        const [from, to] = [j + inputShift, k + outputShift];
        const factor = scale * (isEnd(from) ? inputEnds : 1) * (isEnd(to) ? outputEnds : 1);
        const weight = factor * Math.cos((Math.PI * ((from * to) % (2 * span))) / span);
        return [sum[0] + weight * value[0], sum[1] + weight * value[1]];
      }, ZERO);
    return {
      inputs: { x },
      attrs: { type, axis: g.signed(axis, 2), scale, inputEnds, outputEnds },
      expected: () =>
        mapLines(x, axis, n, inexactOf(g.dtype), (line) => listOf(n, (k) => sumAt(line, k))),
      ulps: 32,
      floor: sizeOfValues(g) * Math.sqrt(n),
    };
  },

  FFTShift(g) {
    const x = anyValues(g, g.shape());
    const [axes, inverse] = [g.flag() ? undefined : g.axes(x.shape.length), g.flag()];
    const source = (index) =>
      index.map((i, axis) => {
        const n = x.shape[axis];
        return !axes || axes.includes(axis) ? (i + (inverse ? n >> 1 : n - (n >> 1))) % n : i;
      });
    return { inputs: { x }, attrs: { axes, inverse }, expected: () => moved(x, x.shape, source) };
  },
  FFTFreq(g) {
    const [n, spacing, real] = [lengthOf(g), g.real(0.1, 3), g.flag()];
    const frequency = ([k]) => (real || k <= (n - 1) / 2 ? k : k - n) / n / spacing;
    const expected = () => tabulate(g.dtype, [real ? (n >> 1) + 1 : n], frequency);
    return {
      inputs: {},
      attrs: { n, spacing, real, dtype: g.dtype },
      expected,
      ulps: isDouble(g.dtype) ? 2 : 1,
    };
  },
};
