// Scales for values of any size and spread, on which Plot's own would overflow or repeat a label.
import type * as Plot from '@observablehq/plot';
import { tickText } from '../ui/chart.js';

export interface LevelScale {
  /** Says what has been subtracted or divided out. */
  label: string;
  domain: number[];
  /** Where a level is in the domain. */
  place(level: number): number;
}

/** Three labels of this length fit under a legend. */
const LEGEND_CHARACTERS = 10;

/** Values that agree in over `mostDigits` digits are shown as differences from the lowest. */
export function levelScale(name: string, range: number[], mostDigits: number): LevelScale {
  let [low, high] = range;
  // A constant is shown beside zero.
  if (low === high) [low, high] = low < 0 ? [low, 0] : [0, high || 1];
  const offset = high - low < Math.abs(low) / 10 ** mostDigits ? low : 0;
  const size = Math.max(Math.abs(low - offset), Math.abs(high - offset));
  const unit = size > 1e300 ? 1e300 : size < 1e-300 ? 1e-300 : 1;
  const place = (level: number) => (level - offset) / unit;
  const shifted = offset === 0 ? name : `${name} ${offset < 0 ? '+' : '−'} ${Math.abs(offset)}`;
  return {
    label: unit === 1 ? shifted : `${shifted} (× ${unit})`,
    domain: [place(low), place(high)],
    place,
  };
}

/** Rounds to about a hundredth of the domain. */
function roundedText(value: number, [low, high]: number[]): string {
  const exponentOf = (x: number) => Math.floor(Math.log10(Math.abs(x)));
  const digits = exponentOf(value) - exponentOf(high - low) + 3;
  return digits < 1 ? '0' : tickText(Number(value.toPrecision(digits)));
}

/** A colour or opacity scale whose legend has a tick at each end and in the middle. */
export function legendScale(name: string, range: number[], type: 'linear' | 'sqrt') {
  const withDigits = (mostDigits: number) => {
    const { label, domain, place } = levelScale(name, range, mostDigits);
    const [low, high] = domain;
    const ticks = [low, low + (high - low) / (type === 'sqrt' ? 4 : 2), high];
    const tickFormat = (tick: number) => roundedText(tick, domain);
    const options: Plot.ScaleOptions = { legend: true, type, label, domain, ticks, tickFormat };
    return { options, place, fits: ticks.every((t) => tickFormat(t).length <= LEGEND_CHARACTERS) };
  };
  const plain = withDigits(LEGEND_CHARACTERS);
  return plain.fits ? plain : withDigits(0);
}
