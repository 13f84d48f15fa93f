// Checks of the values of options.
import { describe } from '../arguments.js';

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
