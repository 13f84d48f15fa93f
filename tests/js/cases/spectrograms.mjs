import {
  arithmeticOf,
  arrayOf,
  complexOf,
  floatOf,
  inexactOf,
  isComplex,
  listOf,
  mapLines,
  moved,
  plus,
  range,
  sumOf,
  tabulate,
} from '../support/arrays.mjs';
import { dft, lengthOf, mirrored, sizeOfValues, ZERO } from './spectral.mjs';

const COSINES = {
  boxcar: [1],
  hann: [0.5, -0.5],
  hamming: [0.54, -0.46],
  blackman: [0.42, -0.5, 0.08],
};

function windowValues(name, length, symmetric = false) {
  const turnOf = (i) => (2 * Math.PI * i) / (symmetric ? length - 1 : length);
  return listOf(length, (i) =>
    length === 1 ? 1 : sumOf(COSINES[name].map((weight, k) => weight * Math.cos(k * turnOf(i)))),
  );
}

const batchOf = (g) => listOf(g.integer(0, 2), () => g.count(2));
const framesIn = (samples, { frameLength, frameStep }) =>
  Math.max(Math.floor((samples - frameLength) / frameStep) + 1, 0);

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
    batch: batchOf(g),
  };
}

/** A signal to transform. `expectedOf` gives `[..., frames, width]`, from a function of one spectrum. */
function analysisOf(g) {
  const { attrs, inputs, weights, n, margin, batch } = framingOf(g, ['hann', 'hamming']);
  const padMode = g.pick([undefined, 'reflect', 'constant']);
  const samples = g.integer(1, attrs.frameLength + 9 * attrs.frameStep);
  const x = g.array([...batch, samples]);
  const frames = framesIn(samples + 2 * margin, attrs);
  const period = Math.max(2 * samples - 2, 1);
  const reflected = (i) => Math.min(Math.abs(i) % period, period - (Math.abs(i) % period));
  const sampleAt = (line, i) => line[padMode === 'constant' ? i : reflected(i)] ?? ZERO;
  const spectrumOf = (line, frame) =>
    dft(
      weights.map((w, i) =>
        sampleAt(line, frame * attrs.frameStep + i - margin).map((part) => w * part),
      ),
      n,
      -1,
    );
  const expectedOf = (dtype, width, ofSpectrum) => ({
    ...mapLines(x, batch.length, frames * width, dtype, (line) =>
      range(frames).flatMap((frame) => ofSpectrum(spectrumOf(line, frame))),
    ),
    shape: [...batch, frames, width],
  });
  return { inputs: { x, ...inputs }, attrs: { ...attrs, padMode }, n, expectedOf };
}

const MEL_SCALES = {
  htk: [(hz) => Math.log(1 + hz / 700), (mel) => 700 * (Math.exp(mel) - 1)],
  slaney: [
    (hz) => (hz < 1000 ? (15 * hz) / 1000 : 15 + (27 * Math.log(hz / 1000)) / Math.log(6.4)),
    (mel) => (mel < 15 ? (1000 * mel) / 15 : 1000 * 6.4 ** ((mel - 15) / 27)),
  ],
};

function bankOf(g, fftLength) {
  const sampleRate = g.pick([8000, 22050, 48000]);
  const [bands, scale, norm] = [
    g.integer(1, 13),
    g.pick(['htk', 'slaney']),
    g.pick(['none', 'slaney']),
  ];
  const [lowHz, highHz] = [g.pick([0, 20, 1300]), sampleRate * g.pick([0.3, 0.5, 0.6])];
  const [toMel, toHz] = MEL_SCALES[scale];
  const edges = listOf(bands + 2, (i) =>
    toHz(toMel(lowHz) + ((toMel(highHz) - toMel(lowHz)) * i) / (bands + 1)),
  );
  const weightOf = (bin, band) => {
    const [hz, low, peak, high] = [(bin * sampleRate) / fftLength, ...edges.slice(band)];
    const height = Math.max(Math.min((hz - low) / (peak - low), (high - hz) / (high - peak)), 0);
    return norm === 'none' ? height : (2 * height) / (high - low);
  };
  const greatest = norm === 'none' ? 1 : 2 / (edges[2] - edges[0]);
  return { attrs: { sampleRate, bands, lowHz, highHz, scale, norm }, weightOf, greatest };
}

export const SPECTROGRAMS = {
  FrameWindow(g) {
    const [window, frameLength, symmetric] = [g.pick(Object.keys(COSINES)), lengthOf(g), g.flag()];
    return {
      inputs: {},
      attrs: { window, frameLength, symmetric, dtype: g.dtype },
      expected: () => arrayOf(g.dtype, [frameLength], windowValues(window, frameLength, symmetric)),
      ulps: 4,
      floor: 1,
    };
  },
  Frame(g) {
    const attrs = { frameLength: lengthOf(g), frameStep: g.integer(1, 9) };
    const [batch, samples] = [batchOf(g), g.count(attrs.frameLength + 40)];
    const x = g.array([...batch, samples], { specials: true });
    const shape = [...batch, framesIn(samples, attrs), attrs.frameLength];
    const source = (index) => [
      ...index.slice(0, -2),
      index.at(-2) * attrs.frameStep + index.at(-1),
    ];
    return { inputs: { x }, attrs, expected: () => moved(x, shape, source) };
  },
  OverlapAdd(g) {
    const [batch, frames, frameLength, frameStep] = [
      batchOf(g),
      g.count(6),
      lengthOf(g),
      g.integer(1, 9),
    ];
    const x = g.array([...batch, frames, frameLength]);
    const length = Math.max(frames - 1, 0) * frameStep + frameLength + g.integer(0, 9);
    const { add } = arithmeticOf(inexactOf(g.dtype));
    const sums = (line) => {
      const totals = listOf(length, () => ZERO);
      for (const [i, value] of line.entries()) {
        const at = Math.floor(i / frameLength) * frameStep + (i % frameLength);
        totals[at] = add(totals[at], value);
      }
      return totals;
    };
    const rows = { ...x, shape: [...batch, frames * frameLength] };
    return {
      inputs: { x },
      attrs: { frameStep, length },
      expected: () => mapLines(rows, batch.length, length, inexactOf(g.dtype), sums),
      ulps: 4,
      floor: 1,
    };
  },

  STFT(g) {
    const { inputs, attrs, n, expectedOf } = analysisOf(g);
    const bins = isComplex(g.dtype) ? n : (n >> 1) + 1;
    const expected = () => expectedOf(complexOf(g.dtype), bins, (all) => all.slice(0, bins));
    return { inputs, attrs, expected, ulps: 32, floor: sizeOfValues(g) * Math.sqrt(n) };
  },
  ISTFT(g) {
    // Dividing by the ends of a Hann window would magnify the rounding; spectral.test.mjs has it.
    const { attrs, inputs, weights, n, margin, batch } = framingOf(g, ['hamming']);
    const { frameLength, frameStep } = attrs;
    const twoSided = g.chance(0.3);
    const [frames, bins] = [g.count(9), twoSided ? n : (n >> 1) + 1];
    const x = g.array([...batch, frames, bins]);
    const covered = frames === 0 ? 0 : (frames - 1) * frameStep + frameLength - 2 * margin;
    const length = g.flag() ? undefined : g.integer(0, covered + 9);
    const signal = (line) => {
      const pieces = listOf(frames, (f) => {
        const given = line.slice(f * bins, (f + 1) * bins);
        return dft(twoSided ? given : mirrored(given, n), n, 1, 1 / n);
      });
      return listOf(length ?? covered, (i) => {
        let [sum, energy] = [ZERO, 0];
        for (const [f, piece] of pieces.entries()) {
          const at = i + margin - f * frameStep;
          sum = plus(
            sum,
            (piece[at] ?? ZERO).map((part) => (weights[at] ?? 0) * part),
          );
          if (at < n) energy += (weights[at] ?? 0) ** 2;
        }
        return sum.map((part) => (energy > 0 ? part / energy : 0));
      });
    };
    const rows = { ...x, shape: [...batch, frames * bins] };
    const dtype = (twoSided ? complexOf : floatOf)(g.dtype);
    return {
      inputs: { x, ...inputs },
      attrs: { ...attrs, length, twoSided },
      expected: () => mapLines(rows, batch.length, length ?? covered, dtype, signal),
      ulps: 32,
      floor: sizeOfValues(g) / Math.sqrt(n) / Math.min(...weights),
    };
  },

  MelFilterbank(g) {
    const fftLength = lengthOf(g);
    const { attrs, weightOf, greatest } = bankOf(g, fftLength);
    const shape = [(fftLength >> 1) + 1, attrs.bands];
    return {
      inputs: {},
      attrs: { ...attrs, fftLength, dtype: g.dtype },
      expected: () => tabulate(g.dtype, shape, (index) => weightOf(...index)),
      // A weight is a ratio of differences between frequencies that are close.
      ulps: g.dtype === 'float32' ? 1 : 256,
      floor: greatest,
    };
  },
  MelSpectrogram(g) {
    const { inputs, attrs, n, expectedOf } = analysisOf(g);
    const [bank, power] = [bankOf(g, n), g.pick([1, 2, 2, 1.5, 3])];
    const bands = (spectrum) => {
      const levels = spectrum.slice(0, (n >> 1) + 1).map((bin) => Math.hypot(...bin) ** power);
      return listOf(bank.attrs.bands, (band) =>
        sumOf(levels.map((level, bin) => level * bank.weightOf(bin, band))),
      );
    };
    return {
      inputs,
      attrs: { ...attrs, ...bank.attrs, power },
      expected: () => expectedOf(floatOf(g.dtype), bank.attrs.bands, bands),
      ulps: 256,
      floor: bank.greatest * (sizeOfValues(g) * Math.sqrt(n)) ** power,
    };
  },
};
