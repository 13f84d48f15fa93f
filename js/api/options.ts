// The checks that every function makes of its options.
import { isList } from '../dtypes.js';

/** What has been warned about, so that a loop does not repeat it. */
const warned = new Set<string>();

/** Warns once for each `topic`. */
export function warnOnce(topic: string, message: string): void {
  if (!warned.has(topic)) console.warn(message);
  warned.add(topic);
}

/** Throws unless the option called `name` is a whole number from `least` up. */
export function requireWhole(
  caller: string,
  name: string,
  value: unknown,
  least = 1,
): asserts value is number {
  if (!Number.isInteger(value) || (value as number) < least)
    throw new Error(
      `${caller}: ${name} must be a whole number from ${least} up, not ${describe(value)}.`,
    );
}

/** Throws unless the option called `name` is one of `choices`. */
export function requireOneOf(
  caller: string,
  name: string,
  value: unknown,
  choices: readonly unknown[],
): void {
  if (choices.includes(value)) return;
  const listed = choices.map(describe).join(', ');
  throw new Error(`${caller}: ${name} must be one of ${listed}, not ${describe(value)}.`);
}

/** `tensors.map(ag.fft)` passes an index where the options belong, and then the array. */
export function unlessMapped<Options>(
  options: Options | number,
  [list]: unknown[],
): Options | undefined {
  const isIndex = typeof options === 'number' && Array.isArray(list) && Number.isInteger(options);
  return isIndex ? undefined : (options as Options);
}

function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value !== 'object' || value === null)
    return typeof value === 'function' ? 'a function' : String(value);
  return 'dataId' in (value as object) ? 'a tensor' : 'an array';
}

/**
 * Returns `given`, or no options if it is missing. Anything but an object of options is an Error that
 * shows `usage`, such as `fft(x, {n, axis, norm})`: the names in its braces are the known options.
 * An unknown option gets one warning, unless it is among `tolerated`.
 */
export function optionsOf<Options extends object>(
  usage: string,
  given: Options | undefined | null,
  tolerated: readonly string[] = [],
): Partial<Options> {
  if (given === undefined || given === null) return {};
  const caller = () => usage.slice(0, usage.indexOf('('));
  if (typeof given !== 'object' || isList(given) || 'dataId' in given) {
    throw new Error(
      `${caller()}: the options must be an object, not ${describe(given)}. Call it as ${usage}.`,
    );
  }
  const known = knownIn(usage);
  for (const name in given) {
    if (known.includes(name) || tolerated.includes(name)) continue;
    warnOnce(
      usage + name,
      `${caller()}: the option '${name}' is ignored. The options are ${known.join(', ')}.`,
    );
  }
  return given;
}

const knownByUsage = new Map<string, string[]>();

function knownIn(usage: string): string[] {
  const known = knownByUsage.get(usage) ?? usage.slice(usage.indexOf('{') + 1, -2).split(', ');
  knownByUsage.set(usage, known);
  return known;
}
