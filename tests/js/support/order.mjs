// The definitions of the ops on order, on plain arrays.
import { range } from './arrays.mjs';

const isAbove = (a, b) => a > b || (Number.isNaN(a) && !Number.isNaN(b));

/** The positions in a stable sort, ascending unless `sign` is -1. */
export const orderOf = (values, sign = 1) =>
  range(values.length).sort(
    (a, b) => sign * (isAbove(values[a], values[b]) - isAbove(values[b], values[a])),
  );

export const sorted = (values) => orderOf(values).map((i) => values[i]);

export function quantileOf(values, q) {
  if (values.length === 0 || values.some(Number.isNaN)) return Number.NaN;
  const place = q * (values.length - 1);
  const inOrder = sorted(values);
  const [low, high] = [inOrder[Math.floor(place)], inOrder[Math.ceil(place)]];
  return low === high ? low : (1 - (place % 1)) * low + (place % 1) * high;
}

function mirrored(place, length) {
  if (place < 0) return mirrored(-1 - place, length);
  return place < length ? place : mirrored(2 * length - 1 - place, length);
}

export function medianPositionAt(values, size, center) {
  const window = range(size).map((i) => mirrored(center - (size >> 1) + i, values.length));
  const withSignedZeros = window.map((i) =>
    Object.is(values[i], -0) ? -Number.MIN_VALUE : values[i],
  );
  return window[orderOf(withSignedZeros)[size >> 1]];
}

function maximaOf(x) {
  return range(x.length).filter((i) => {
    let [first, last] = [i, i];
    while (x[first - 1] === x[i]) first--;
    while (x[last + 1] === x[i]) last++;
    return x[first - 1] < x[i] && x[last + 1] < x[i] && i === (first + last) >> 1;
  });
}

function baseOf(x, peak, step) {
  let base = x[peak];
  for (let i = peak; x[i] <= x[peak]; i += step) base = Math.min(base, x[i]);
  return base;
}

export function peaksOf(x, { height = -Infinity, distance = 1, prominence }) {
  const high = maximaOf(x).filter((i) => x[i] >= height);
  const apart = [];
  for (const rank of orderOf(high.map((i) => x[i])).reverse()) {
    if (apart.every((i) => Math.abs(i - high[rank]) >= distance)) apart.push(high[rank]);
  }
  const riseOf = (i) => x[i] - Math.max(baseOf(x, i, -1), baseOf(x, i, 1));
  const isProminent = (i) => prominence === undefined || riseOf(i) >= prominence;
  return apart.filter(isProminent).sort((a, b) => a - b);
}
