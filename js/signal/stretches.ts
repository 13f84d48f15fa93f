// Works through a long signal in stretches, so that the intermediates stay small, and in the cache.
import { dispose, reshape, type Tensor, tidy, util } from '@tensorflow/tfjs-core';
import { gather, lengthOf, padAxis, slice } from '../kernels/movement.js';
import { isUnderTape, run } from '../tfjs/engine.js';
import type { FrameLayout } from './framing.js';
import { reflectedSamples } from './reflection.js';

const VALUES_AT_ONCE = 2 ** 18;

/** A compiled program has steps for each stretch, so very long signals get longer stretches. */
const MOST_STRETCHES = 512;

/** Joins along `axis` the results for each part of `total`, which has at most `most` items. */
function inParts(
  total: number,
  most: number,
  axis: number,
  compute: (first: number, count: number) => Tensor[],
): Tensor[] {
  if (total <= most) return tidy(() => compute(0, total));
  const size = Math.ceil(total / Math.ceil(total / most));
  const parts: Tensor[][] = [];
  for (let first = 0; first < total; first += size)
    parts.push(tidy(() => compute(first, Math.min(size, total - first))));
  return parts[0].map((_, k) => {
    const pieces = parts.map((results) => results[k]);
    const joined = run('Concat', pieces, { axis });
    dispose(pieces);
    return joined;
  });
}

interface Work {
  timeAxis: number;
  frames: number;
  /** The size of a frame's largest intermediate. */
  valuesPerFrame: number;
  leastFrames?: number;
}

/** Some frames of some signals of a batch. */
export interface Stretch {
  first: number;
  count: number;
  /** Those signals as `[rows, time, ...]`, from `begin` to `end`, as far as they reach. */
  read: (begin: number, end: number) => Tensor;
}

/**
 * Gives results of shape `[...batch, frames, ...]`, where the batch is the axes of `x` before
 * `timeAxis`. `compute` gives them for one stretch, as `[rows, count, ...]`.
 */
export function inStretches(
  x: Tensor,
  { timeAxis, frames, valuesPerFrame, leastFrames = 1 }: Work,
  compute: (stretch: Stretch) => Tensor[],
): Tensor[] {
  const [batch, [length, ...inner]] = [x.shape.slice(0, timeAxis), x.shape.slice(timeAxis)];
  const rows = util.sizeFromShape(batch);
  const signals = reshape(x, [rows, length, ...inner]);
  // The tape would keep all stretches anyway, and make a gradient as large as `x` for each.
  const framesAtOnce = isUnderTape()
    ? Number.POSITIVE_INFINITY
    : Math.ceil(
        Math.max(VALUES_AT_ONCE / valuesPerFrame, (rows * frames) / MOST_STRETCHES, leastFrames),
      );
  const rowsAtOnce = Math.max(Math.floor(framesAtOnce / frames), 1);
  const results = inParts(rows, rowsAtOnce, 0, (firstRow, rowCount) => {
    const read = (begin: number, end: number) => {
      const [from, to] = [begin, end].map((at) => Math.min(Math.max(at, 0), length));
      return slice(
        signals,
        [firstRow, from, ...inner.map(() => 0)],
        [rowCount, to - from, ...inner],
      );
    };
    return inParts(frames, framesAtOnce, 1, (first, count) => compute({ first, count, read }));
  });
  return results.map((y) => reshape(y, [...batch, ...y.shape.slice(1)]));
}

/**
 * Gives a feature of each frame of a signal. `compute` gets the padded samples of some frames, as
 * `[rows, samples]`.
 */
export function byFrames(
  signal: Tensor,
  { span, frameStep, center, padMode }: FrameLayout,
  compute: (samples: Tensor) => Tensor,
): Tensor {
  const length = lengthOf(signal);
  const margin = center ? Math.floor(span / 2) : 0;
  const frames = Math.floor((length + 2 * margin - span) / frameStep) + 1;
  const layout = { timeAxis: signal.rank - 1, frames, valuesPerFrame: Math.max(span, frameStep) };
  return inStretches(signal, layout, ({ first, count, read }) => {
    const begin = first * frameStep - margin;
    const end = begin + (count - 1) * frameStep + span;
    const [before, after] = [Math.max(-begin, 0), Math.max(end - length, 0)];
    if (before + after === 0) return [compute(read(begin, end))];
    if (padMode === 'constant') return [compute(padAxis(read(begin, end), 1, before, after))];
    // The mirror images lie within a frame of the stretch.
    const [from, to] = [Math.max(begin - span, 0), end + span];
    const near = read(from, to);
    return [compute(gather(near, reflectedSamples(lengthOf(near), begin - from, end - from), 1))];
  })[0];
}
