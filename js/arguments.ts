// Checks the arguments of every public function, so that an extra argument or an unknown option is
// an Error.
import { isList } from './dtypes.js';

type AnyFunction = (...args: never[]) => unknown;

/** How `Array.prototype.map` calls a function. The index must not be taken for an optional argument. */
type MapCallback<Item, Result> = (item: Item, index: number, list: readonly unknown[]) => Result;

/** A function whose arguments after the first are optional can also be given to `map`. */
export type Checked<F extends AnyFunction> = Parameters<F>['length'] extends 0 | 1
  ? F
  : F extends (item: infer Item) => infer Result
    ? F & MapCallback<Item, Result>
    : F;

interface Signature {
  usage: string;
  name: string;
  required: number;
  most: number;
  /** The position of the object of options, or -1. */
  optionsAt: number;
  options: string[];
}

function signatureOf(usage: string): Signature {
  const name = usage.slice(0, usage.indexOf('('));
  const parameters: string[] = usage.slice(name.length).match(/\{.*\}|[\w.]+\??/g) ?? [];
  const optionsAt = parameters.findIndex((parameter) => parameter.startsWith('{'));
  return {
    usage,
    name,
    required: parameters.filter((parameter) => /^\w+$/.test(parameter)).length,
    most: usage.includes('...') ? Number.POSITIVE_INFINITY : parameters.length,
    optionsAt,
    options: parameters[optionsAt]?.match(/\w+/g) ?? [],
  };
}

/** The standard name of a value's kind, such as 'Object' or 'Map', whichever realm it is from. */
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

const isTensor = (value: object): boolean => 'dataId' in value;

/** Describes a value briefly, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (isList(value)) return 'an array';
  if (isTensor(value)) return 'a tensor';
  return tagOf(value) === 'Object' ? `{${Object.keys(value).join(', ')}}` : `a ${tagOf(value)}`;
}

/** Whether the last two arguments are the index and the array that `map` and `reduce` add. */
function endsWithPlaceInList({ required }: Signature, args: unknown[]): boolean {
  if (args.length !== required + 2) return false;
  const [item, index, list] = args.slice(-3);
  return typeof index === 'number' && isList(list) && Object.is(list[index], item);
}

function refuse({ name, usage }: Signature, cause: string): never {
  throw new Error(`${name}: ${cause}. Call it as ${usage}.`);
}

function checkedOptions(signature: Signature, given: unknown): object {
  if (given === undefined || given === null) return {};
  if (tagOf(given) !== 'Object' || isTensor(given))
    refuse(signature, `the options must be an object, not ${describe(given)}`);
  for (const option in given) {
    if (!signature.options.includes(option)) refuse(signature, `there is no option '${option}'`);
  }
  return given;
}

/**
 * Wraps `f` in a check of its arguments. `usage` shows how to call it, such as `fftshift(x, axes?)`
 * or `fft(x, {n, axis})`, and any other argument or option is an Error. If `usage` has options and
 * the caller gives none, `f` gets an empty object.
 */
export function checked<F extends AnyFunction>(usage: string, f: F): Checked<F> {
  const signature = signatureOf(usage);
  const { required, most, optionsAt } = signature;
  const call = (...args: unknown[]) => {
    if (endsWithPlaceInList(signature, args)) args.length = required;
    if (optionsAt >= 0) args[optionsAt] = checkedOptions(signature, args[optionsAt]);
    for (let at = most; at < args.length; at++) {
      if (args[at] !== undefined)
        refuse(signature, `argument ${at + 1}, ${describe(args[at])}, is one too many`);
    }
    return f(...(args as never[]));
  };
  return call as unknown as Checked<F>;
}
