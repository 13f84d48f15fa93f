import {
  arrayOf,
  complexOf,
  floatOf,
  inexactOf,
  isDouble,
  isWhole,
  listOf,
  mapLines,
  moved,
  plus,
  range,
  sizeOf,
  tabulate,
  times,
} from '../support/arrays.mjs';
import { anyValues } from './movement.mjs';

const ZERO = [0, 0];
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
const mirrored = (half, n) =>
  listOf(n, (k) => (2 * k <= n ? (half[k] ?? ZERO) : conjugate(half[n - k] ?? ZERO)));

/** Powers of two, smooth lengths, and primes on both sides of the switch to Bluestein's method. */
const lengthOf = (g) =>
  g.isLarge
    ? g.pick([128, 256, 512, 1024, 360, 1000, 109, 127, 2 * 131, 509, g.integer(65, 700)])
    : g.pick([g.integer(1, 8), g.integer(1, 64), 2 ** g.integer(1, 6)]);

const sizeOfValues = (g) => (isWhole(g.dtype) ? 4 : 1);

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

function windowValues(name, length) {
  const mean = name === 'hann' ? 0.5 : 0.54;
  return listOf(length, (i) =>
    length === 1 ? 1 : mean - (1 - mean) * Math.cos((2 * Math.PI * i) / length),
  );
}

function framingOf(g, names) {
  const frameLength = Math.min(lengthOf(g), 400);
  const given = g.pick([
    undefined,
    frameLength,
    frameLength + g.integer(1, 9),
    Math.max(frameLength - 2, 1),
  ]);
  const name = g.pick([undefined, ...names]);
  const tensor = g.array([frameLength], { type: floatOf(g.dtype), low: 0.5 });
  const attrs = {
    frameLength,
    frameStep: g.integer(1 + (frameLength >> 3), frameLength + 2),
    fftLength: given,
    center: g.flag(),
    window: name,
  };
  return {
    attrs,
    inputs: name ? {} : { window: tensor },
    weights: name ? windowValues(name, frameLength) : tensor.re,
    n: given ?? 2 ** Math.ceil(Math.log2(frameLength)),
    margin: attrs.center ? frameLength >> 1 : 0,
    batch: listOf(g.integer(0, 2), () => g.count(2)),
  };
}

/** NumPy's `convolve`, on lists of pairs. */
export function convolved(signal, taps, mode) {
  const [shorter, longer] = [signal.length, taps.length].sort((a, b) => a - b);
  const length = { full: longer + shorter - 1, same: longer, valid: longer - shorter + 1 }[mode];
  const first = (longer + shorter - 1 - length) >> 1;
  return listOf(length, (i) => {
    let sum = ZERO;
    const last = Math.min(first + i, taps.length - 1);
    for (let k = Math.max(first + i - signal.length + 1, 0); k <= last; k++) {
      sum = plus(sum, times(signal[first + i - k], taps[k]));
    }
    return sum;
  });
}

export const SPECTRAL = {
  FFT: plainTransform(-1),
  IFFT: plainTransform(1),
  FFTN: transform(-1, false),
  IFFTN: transform(1, false),
  RFFTN: transform(-1, true),
  IRFFTN: transform(1, true),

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
  FrameWindow(g) {
    const attrs = { window: g.pick(['hann', 'hamming']), frameLength: lengthOf(g), dtype: g.dtype };
    const values = windowValues(attrs.window, attrs.frameLength);
    return {
      inputs: {},
      attrs,
      expected: () => arrayOf(g.dtype, [values.length], values),
      ulps: 4,
      floor: 1,
    };
  },

  STFT(g) {
    const { attrs, inputs, weights, n, margin, batch } = framingOf(g, ['hann', 'hamming']);
    const { frameLength, frameStep } = attrs;
    const samples = g.integer(1, frameLength + 9 * frameStep);
    const x = g.array([...batch, samples]);
    const frames = Math.max(Math.floor((samples + 2 * margin - frameLength) / frameStep) + 1, 0);
    const bins = (n >> 1) + 1;
    const period = Math.max(2 * samples - 2, 1);
    const reflected = (i) => Math.min(Math.abs(i) % period, period - (Math.abs(i) % period));
    const spectra = (line) =>
      range(frames).flatMap((frame) => {
        const piece = weights.map((w, i) => [
          w * line[reflected(frame * frameStep + i - margin)][0],
          0,
        ]);
        return dft(piece, n, -1).slice(0, bins);
      });
    const expected = () => ({
      ...mapLines(x, batch.length, frames * bins, complexOf(g.dtype), spectra),
      shape: [...batch, frames, bins],
    });
    return {
      inputs: { x, ...inputs },
      attrs,
      expected,
      ulps: 32,
      floor: sizeOfValues(g) * Math.sqrt(n),
    };
  },
  ISTFT(g) {
    // Dividing by the ends of a Hann window would magnify the rounding; spectral.test.mjs has it.
    const { attrs, inputs, weights, n, margin, batch } = framingOf(g, ['hamming']);
    const { frameLength, frameStep } = attrs;
    const [frames, bins] = [g.count(9), (n >> 1) + 1];
    const x = g.array([...batch, frames, bins]);
    const covered = frames === 0 ? 0 : (frames - 1) * frameStep + frameLength - 2 * margin;
    const length = g.flag() ? undefined : g.integer(0, covered + 9);
    const signal = (line) => {
      const pieces = listOf(frames, (f) =>
        dft(mirrored(line.slice(f * bins, (f + 1) * bins), n), n, 1, 1 / n),
      );
      return listOf(length ?? covered, (i) => {
        let [sum, energy] = [0, 0];
        for (const [f, piece] of pieces.entries()) {
          const at = i + margin - f * frameStep;
          sum += (weights[at] ?? 0) * (piece[at]?.[0] ?? 0);
          energy += (weights[at] ?? 0) ** 2;
        }
        return energy > 0 ? sum / energy : 0;
      });
    };
    const rows = { ...x, shape: [...batch, frames * bins] };
    return {
      inputs: { x, ...inputs },
      attrs: { ...attrs, length },
      expected: () => mapLines(rows, batch.length, length ?? covered, floatOf(g.dtype), signal),
      ulps: 32,
      floor: sizeOfValues(g) / Math.sqrt(n) / Math.min(...weights),
    };
  },
  Convolve(g) {
    const batch = listOf(g.integer(0, 2), () => g.count(2));
    const x = g.array([...batch, g.integer(1, g.isLarge ? 2000 : 50)]);
    const kernel = g.array([g.integer(1, g.isLarge ? 400 : 20)]);
    const mode = g.pick(['full', 'same', 'valid']);
    const taps = kernel.re.map((re, k) => [re, kernel.im?.[k] ?? 0]);
    const expected = () => {
      const { length } = convolved(
        listOf(x.shape.at(-1), () => ZERO),
        taps,
        mode,
      );
      return mapLines(x, batch.length, length, inexactOf(g.dtype), (line) =>
        convolved(line, taps, mode),
      );
    };
    const floor = sizeOfValues(g) ** 2 * Math.sqrt(taps.length);
    return {
      inputs: { x, kernel },
      attrs: { mode, method: g.pick(['auto', 'direct', 'fft']) },
      expected,
      ulps: 16,
      floor,
    };
  },
};
