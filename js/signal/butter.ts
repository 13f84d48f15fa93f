// Butterworth filters: the analogue poles, moved to their band, and then the bilinear transform.

import type { Rank } from '@tensorflow/tfjs-core';
import type { DoubleTensor } from '../api/double_tensor.js';
import { requireOneOf, requireWhole } from '../api/options.js';
import { tensor } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { type Cutoff, normalizedCutoffs } from './cutoffs.js';
import { type Root, sectionsOf } from './sections.js';

const TYPES = ['lowpass', 'highpass', 'bandpass', 'bandstop'] as const;
type FilterType = (typeof TYPES)[number];

export interface ButterOptions {
  /** `'lowpass'` by default. The band types take two cut-offs. */
  type?: FilterType;
  /** By default 2, so that cut-offs are fractions of the Nyquist frequency. */
  sampleRate?: number;
}

const HIGHEST_ORDER = 256;

const real = (re: number): Root => ({ re, im: 0 });

/** The two roots of `s^2 - 2 half s + product`. */
function quadraticRoots(half: Root, product: number): Root[] {
  const [re, im] = [half.re ** 2 - half.im ** 2 - product, 2 * half.re * half.im];
  const larger = Math.sqrt((Math.hypot(re, im) + Math.abs(re)) / 2);
  const smaller = larger === 0 ? 0 : im / (2 * larger);
  const [x, y] = re >= 0 ? [larger, smaller] : [smaller, larger];
  return [1, -1].map((sign) => ({ re: half.re + sign * x, im: half.im + sign * y }));
}

/** `(1 + s) / (1 - s)`, which takes the frequency `tan(w / 2)` to `w`. */
function bilinear({ re, im }: Root): Root {
  const divisor = (1 - re) ** 2 + im ** 2;
  return { re: (1 - re ** 2 - im ** 2) / divisor, im: (2 * im) / divisor };
}

/**
 * What one pole of the unit lowpass becomes: analogue poles, digital zeros, and the numerator of its
 * gain. Those poles lie on the unit circle in conjugate pairs, so inverting them changes nothing, and
 * the highpass and bandstop filters differ from the other two only in their zeros.
 */
function transformed(pole: Root, type: FilterType, [low, high]: number[]) {
  const scaled = (factor: number) => ({ re: pole.re * factor, im: pole.im * factor });
  if (type === 'lowpass') return { poles: [scaled(low)], zeros: [real(-1)], gain: low };
  if (type === 'highpass') return { poles: [scaled(low)], zeros: [real(1)], gain: 1 };
  const poles = quadraticRoots(scaled((high - low) / 2), low * high);
  if (type === 'bandpass') return { poles, zeros: [real(1), real(-1)], gain: high - low };
  const zeros = [1, -1].map((sign) => bilinear({ re: 0, im: sign * Math.sqrt(low * high) }));
  return { poles, zeros, gain: 1 + low * high };
}

/** The second-order sections, as float64 `[sections, 6]` for `sosfilt`. The cut-offs are 3 dB down. */
export const butter = /* @__PURE__ */ checked(
  'butter(order, cutoff, {type, sampleRate})',
  (
    order: number,
    cutoff: Cutoff,
    { type = 'lowpass', sampleRate = 2 }: ButterOptions = {},
  ): DoubleTensor<Rank.R2> => {
    activeBackend('butter');
    requireWhole('butter', 'order', order);
    if (order > HIGHEST_ORDER)
      throw new Error(`butter: order must be at most ${HIGHEST_ORDER}, not ${order}.`);
    requireOneOf('butter', 'type', type, TYPES);
    const edges = normalizedCutoffs('butter', cutoff, sampleRate).map((edge) =>
      Math.tan((Math.PI * edge) / 2),
    );
    const wanted = type.startsWith('band') ? 2 : 1;
    if (edges.length !== wanted)
      throw new Error(
        `butter: type '${type}' takes ${wanted === 2 ? 'two cut-offs' : 'one cut-off'}, not ${edges.length}.`,
      );

    const parts = Array.from({ length: order }, (_, k) => {
      const angle = (Math.PI * (2 * k + 1 - order)) / (2 * order);
      return transformed({ re: -Math.cos(angle), im: -Math.sin(angle) }, type, edges);
    });
    const gain = parts.reduce(
      (product, part) =>
        product * part.poles.reduce((rest, { re, im }) => rest / Math.hypot(1 - re, im), part.gain),
      1,
    );
    if (gain < 2 ** -900)
      throw new Error(
        `butter: the gain of order ${order} at this cut-off is too small for float64.`,
      );
    const poles = parts.flatMap((part) => part.poles.map(bilinear));
    const sections = sectionsOf(
      parts.flatMap((part) => part.zeros),
      poles,
      gain,
    );
    return tensor(sections, undefined, 'float64') as DoubleTensor<Rank.R2>;
  },
);
