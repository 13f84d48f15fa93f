// Arguments and results: tensors and other values, nested in arrays and plain objects.
import { Optimizer, Tensor } from '@tensorflow/tfjs-core';
import { areSame, type Snapshot, snapshotOf } from './typed_arrays.js';

const MAX_DEPTH = 64;
/** A signature spells out typed arrays up to this length. */
const MAX_SPELLED_LENGTH = 16;

/** It goes by the length of the prototype chain, so that objects of other realms count too. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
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

/** The arguments of a call, and what a program must know of them. */
export interface Arguments {
  values: unknown[];
  /** Text that is equal for the calls that one program serves. */
  signature: string;
  tensors: Tensor[];
  optimizers: Optimizer[];
  /** Of the typed arrays that the signature does not spell out. */
  snapshots: Snapshot[];
  /** The kind of an argument that could change inside without being seen, if there is one. */
  opaque?: string;
}

function textOfTypedArray(
  array: Uint8Array,
  { snapshots }: Arguments,
  earlier: Snapshot[],
): string {
  if (array.length <= MAX_SPELLED_LENGTH) return `${Array.from(array, textOfLeaf)}`;
  const snapshot = snapshotOf(array, earlier[snapshots.length]);
  snapshots.push(snapshot);
  return `${array.length} values, hash ${snapshot.hash}`;
}

function textOf(value: unknown, found: Arguments, earlier: Snapshot[], depth = 0): string {
  if (value instanceof Tensor) {
    found.tensors.push(value);
    return `${value.dtype}[${value.shape}]`;
  }
  const textOfItem = (item: unknown) => textOf(item, found, earlier, deeper(depth));
  if (Array.isArray(value)) return `[${value.map(textOfItem).join(', ')}]`;
  if (isPlainObject(value)) {
    const fields = Object.keys(value).map(
      (key) => `${JSON.stringify(key)}: ${textOfItem(value[key])}`,
    );
    return `{${fields.join(', ')}}`;
  }
  if (ArrayBuffer.isView(value) && 'length' in value)
    return `${value.constructor.name}(${textOfTypedArray(value as Uint8Array, found, earlier)})`;
  if (typeof value !== 'object' || value === null) return textOfLeaf(value);
  if (value instanceof Optimizer) {
    found.optimizers.push(value);
    return textOfLeaf(value);
  }
  found.opaque = value.constructor?.name || 'class';
  return found.opaque;
}

/** Says which arguments are the same tensor as an earlier one. It is empty if none is. */
function repeatsAmong(tensors: Tensor[]): string {
  if (tensors.length < 2 || new Set(tensors).size === tensors.length) return '';
  const firsts = tensors.map((x) => tensors.indexOf(x));
  return firsts.map((first, at) => (first < at ? `, where #${at} is #${first}` : '')).join('');
}

/**
 * The signature has the dtypes and shapes of tensors and which of them are the same, the contents of
 * typed arrays, and the identity of functions and optimisers. The `earlier` snapshots are reused
 * where they still hold.
 */
export function argumentsOf(values: unknown[], earlier: Snapshot[] = []): Arguments {
  const found: Arguments = {
    values,
    signature: '',
    tensors: [],
    optimizers: [],
    snapshots: [],
    opaque: undefined,
  };
  found.signature = textOf(values, found, earlier) + repeatsAmong(found.tensors);
  return found;
}

/** Whether a call has left its arguments as they were. */
export function areUnchanged({ values, signature, tensors, snapshots }: Arguments): boolean {
  const now = argumentsOf(values, snapshots);
  return (
    now.signature === signature &&
    now.tensors.every((x, at) => x === tensors[at]) &&
    areSame(now.snapshots, snapshots)
  );
}
