// Recursive filters. They compute in double, and their results have the precision of the signal.

import { type Rank, reshape, type Tensor, tidy } from '@tensorflow/tfjs-core';
import type { AxisOptions } from '../api/arrays.js';
import { inDouble } from '../api/elementwise.js';
import { equal } from '../api/logic.js';
import { div, mul, sub } from '../api/math.js';
import type { Operand } from '../api/operands.js';
import { cast } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { isComplex, isDouble } from '../dtypes.js';
import { lengthOf, reverse, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { alongAxis } from './along_axis.js';
import { withCoefficients } from './coefficients.js';

export interface SosfiltOptions extends AxisOptions {
  /** SciPy's `zi`: for each section, the shape of the signal with 2 along `axis`. */
  state?: Operand;
}

export interface LfilterOptions extends AxisOptions {
  /** SciPy's `zi`: the shape of the signal, with `max(b.length, a.length) - 1` along `axis`. */
  state?: Operand;
}

/** Runs a recursive filter's kernel. With a state, it also gives the state after the signal. */
function filter(
  caller: string,
  kernel: string,
  coefficients: Record<string, Operand>,
  x: Operand,
  { state, axis }: SosfiltOptions | LfilterOptions,
): Tensor | Tensor[] {
  const signals = state === undefined || state === null ? [x] : [x, state];
  return withCoefficients(caller, Object.values(coefficients), signals, (values, tensors) =>
    alongAxis(caller, axis, tensors, (signal, given?: Tensor) => {
      const named = Object.keys(coefficients).map((name, i) => [name, values[i]]);
      const inputs = { ...Object.fromEntries(named), x: signal, ...(given && { state: given }) };
      const results = run<Tensor[]>(kernel, inputs);
      return given ? results : results[0];
    }),
  );
}

function filterBySections<R extends Rank = Rank>(
  sos: Operand,
  x: Operand<R>,
  options: AxisOptions & { state: Operand },
): [y: Tensor<R>, state: Tensor];
function filterBySections<R extends Rank = Rank>(
  sos: Operand,
  x: Operand<R>,
  options?: AxisOptions & { state?: undefined },
): Tensor<R>;
function filterBySections(
  sos: Operand,
  x: Operand,
  options: SosfiltOptions = {},
): Tensor | Tensor[] {
  return filter('sosfilt', 'Sosfilt', { sos }, x, options);
}

/** Filters by a cascade of second-order sections, each `[b0, b1, b2, 1, a1, a2]`. */
export const sosfilt = /* @__PURE__ */ checked('sosfilt(sos, x, {state, axis})', filterBySections);

function filterByRatio<R extends Rank = Rank>(
  b: Operand,
  a: Operand,
  x: Operand<R>,
  options: AxisOptions & { state: Operand },
): [y: Tensor<R>, state: Tensor];
function filterByRatio<R extends Rank = Rank>(
  b: Operand,
  a: Operand,
  x: Operand<R>,
  options?: AxisOptions & { state?: undefined },
): Tensor<R>;
function filterByRatio(
  b: Operand,
  a: Operand,
  x: Operand,
  options: LfilterOptions = {},
): Tensor | Tensor[] {
  return filter('lfilter', 'Lfilter', { b, a }, x, options);
}

/** Filters by the transfer function `b / a`. At high orders `sosfilt` is more accurate. */
export const lfilter = /* @__PURE__ */ checked('lfilter(b, a, x, {state, axis})', filterByRatio);

/**
 * The padding that SciPy uses: three times the number of taps, where a first-order section has one
 * tap fewer.
 */
function paddingOf(sections: Tensor): number {
  const zerosIn = (column: number) =>
    run('Sum', { x: equal(sliceAxis(sections, 1, column, 1), 0) }).dataSync()[0];
  return 3 * (2 * sections.shape[0] + 1 - Math.min(zerosIn(2), zerosIn(5)));
}

/** The state, as `[sections, 2]`, at which the cascade settles for a constant input of 1. */
function steadyState(sections: Tensor): Tensor {
  const columns = (first: number, count = 1) => sliceAxis(sections, 1, first, count);
  const sumOf = (x: Tensor) => run('Sum', { x }, { axis: 1, keepDims: true });
  const denominators = sumOf(columns(3, 3));
  if (run('Any', { x: equal(denominators, 0) }).dataSync()[0])
    throw new Error(
      'sosfiltfilt: the filter has a pole at 1, and so no steady state to start from.',
    );
  const gains = div(sumOf(columns(0, 3)), denominators);
  const states = [sub(gains, columns(0)), sub(columns(2), mul(columns(5), gains))];
  return mul(
    run('Concat', states, { axis: 1 }),
    run('Cumprod', { x: gains }, { axis: 0, exclusive: true }),
  );
}

function filterBothWays(given: Tensor, signal: Tensor): Tensor {
  if (given.rank > 2 || lengthOf(given) !== 6 || given.size === 0)
    throw new Error(`sosfiltfilt: sos must have shape [sections, 6], not [${given.shape}].`);
  const sections = reshape(inDouble(given), [-1, 6]);
  const [length, padding] = [lengthOf(signal) ?? 0, paddingOf(sections)];
  if (length <= padding)
    throw new Error(
      `sosfiltfilt: the signal's length must be greater than the padding of ${padding}, not ${length}.`,
    );

  const part = (of: Tensor, first: number, count = 1) => inDouble(sliceAxis(of, -1, first, count));
  // Each end is continued by its reflection through the end sample.
  const extension = (end: number, first: number) =>
    sub(mul(part(signal, end), 2), reverse(part(signal, first, padding), [-1]));
  const steady = reshape(steadyState(sections), [-1, ...signal.shape.slice(1).fill(1), 2]);
  const pass = (samples: Tensor, state: Tensor, backward = false) =>
    run<Tensor[]>('Sosfilt', { sos: sections, x: samples, state }, { backward });

  const result = tidy(() => {
    const [before, after] = [extension(0, 1), extension(length - 1, length - 1 - padding)];
    const [, atStart] = pass(before, mul(steady, part(before, 0)));
    const [middle, atEnd] = tidy(() => pass(inDouble(signal), atStart));
    const [tail] = pass(after, atEnd);
    const [, returning] = pass(tail, mul(steady, part(tail, padding - 1)), true);
    return pass(middle, returning, true)[0];
  });
  if (isDouble(signal.dtype)) return result;
  return cast(result, isComplex(result.dtype) ? 'complex64' : 'float32');
}

/** Filters forwards and then backwards, which squares the gain and leaves no delay. */
export const sosfiltfilt = /* @__PURE__ */ checked(
  'sosfiltfilt(sos, x, {axis})',
  <R extends Rank = Rank>(sos: Operand, x: Operand<R>, { axis }: AxisOptions = {}): Tensor<R> =>
    withCoefficients('sosfiltfilt', [sos], [x], ([sections], [signal]) =>
      alongAxis('sosfiltfilt', axis, [signal], (rows) => filterBothWays(sections, rows)),
    ) as Tensor<R>,
);
