// Arguments and results: tensors and other values, nested in arrays and plain objects.
import { Tensor } from '@tensorflow/tfjs-core';

const MAX_DEPTH = 64;

/** By the length of its prototype chain, so that objects of other realms count too. */
function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new Error(`compile: a value is circular, or nested more than ${MAX_DEPTH} deep.`);
}

/** A copy of the arrays and plain objects, with each tensor replaced in turn. `onOther` sees the rest. */
export function mapTensors<T>(
  value: T,
  replace: (x: Tensor) => Tensor,
  onOther?: (other: unknown) => void,
  depth = 0,
): T {
  if (value instanceof Tensor) return replace(value) as T;
  const map = (item: unknown) => mapTensors(item, replace, onOther, deeper(depth));
  if (Array.isArray(value)) return value.map(map) as T;
  if (!isPlainObject(value)) {
    onOther?.(value);
    return value;
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, map(item)])) as T;
}

/** The structure of `template`, with these tensors in place of its own. */
export function fillTemplate<T>(template: T, tensors: Tensor[]): T {
  let next = 0;
  return mapTensors(template, () => tensors[next++]);
}

const objectNumbers = new WeakMap<object, number>();
/** Not every host takes a symbol as a weak key. */
const symbols: symbol[] = [];
let objectCount = 0;

function identityOf(value: object | symbol): number | undefined {
  if (typeof value === 'symbol')
    return symbols.includes(value) ? symbols.indexOf(value) : symbols.push(value) - 1;
  if (!objectNumbers.has(value)) objectNumbers.set(value, objectCount++);
  return objectNumbers.get(value);
}

function textOfLeaf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'symbol' || Object(value) === value)
    return `${typeof value}#${identityOf(value as object | symbol)}`;
  return Object.is(value, -0) ? '-0' : String(value);
}

/**
 * Text that is equal for values that one program serves. It has the dtypes and shapes of tensors,
 * which it appends to `tensors`, the contents of typed arrays, and the identity of other objects.
 */
export function signatureOf(value: unknown, tensors: Tensor[], depth = 0): string {
  if (value instanceof Tensor) {
    tensors.push(value);
    return `${value.dtype}[${value.shape}]`;
  }
  const textOf = (item: unknown) => signatureOf(item, tensors, deeper(depth));
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`;
  if (isPlainObject(value)) {
    const fields = Object.keys(value).map((key) => `${JSON.stringify(key)}: ${textOf(value[key])}`);
    return `{${fields.join(', ')}}`;
  }
  if (ArrayBuffer.isView(value) && !(value instanceof DataView))
    return `${value.constructor.name}(${Array.from(value as Uint8Array, textOfLeaf)})`;
  return textOfLeaf(value);
}
