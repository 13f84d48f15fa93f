// Checks what a caller feeds to a model, and makes values of it.
import { Tensor } from '@tensorflow/tfjs-core';
import { parseValues } from '../api/values.js';
import { describe } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { BOOL, type ElementType, INT32, INT64, isFloat, isWide } from './element_types.js';
import { refuse } from './errors.js';
import type { DeclaredShape } from './graph.js';
import { checkedWhole } from './integers.js';
import { sizeOf } from './layout.js';
import { suitsNumbers, tensorOfNumbers, Value } from './value.js';

export interface Input {
  name: string;
  type: ElementType;
  shape?: DeclaredShape;
  /** The model's shapes or branches depend on its values. */
  isRead: boolean;
}

/** What a compiled model is called with. Numbers are part of its signature. */
export type Feed = Tensor | { numbers: number[]; shape: number[] };

function checkShape({ shape: declared }: Input, shape: number[]): void {
  const fits = (length: DeclaredShape[0], axis: number) =>
    typeof length !== 'number' || length === shape[axis];
  if (!declared || (declared.length === shape.length && declared.every(fits))) return;
  refuse(`it must have shape [${declared.map((length) => length ?? '?')}], not [${shape}]`);
}

function feedOfTensor(input: Input, x: Tensor): Feed {
  const { type, isRead } = input;
  if (x.isDisposed) refuse('the tensor is disposed');
  if (x.dtype !== type.dtype && !(type.integers && x.dtype === 'float64'))
    refuse(`it must have dtype ${type.dtype}, not ${x.dtype}`);
  checkShape(input, x.shape);
  // While a function is recorded, its tensors stand for any values.
  const mayRead = isRead && !isFloat(type) && !activeBackend('run').caller.listener;
  if (!mayRead || !suitsNumbers(type, x.size)) return x;
  return feedOfNumbers(input, x.dataSync(), x.shape);
}

function feedOfNumbers({ type, isRead }: Input, flat: ArrayLike<number>, shape: number[]): Feed {
  if (!isRead || !suitsNumbers(INT64, flat.length)) return tensorOfNumbers(type, flat, shape);
  const numbers = Array.from(flat, (value) => {
    if (type === BOOL) return Number(value !== 0);
    if (!type.integers) return type.dtype === 'float32' ? Math.fround(value) : value;
    const { low, count } = type.integers;
    const isValid = Number.isInteger(value) && value >= low && value < low + count;
    return isValid ? value : refuse(`${value} is no ${type.name}`);
  });
  return { numbers, shape };
}

/** The declared shape, if this many values fill it in only one way. */
function shapeToFill({ shape }: Input, size: number): number[] | undefined {
  const fixed = shape?.filter((length) => typeof length === 'number');
  if (!shape || !fixed) return undefined;
  const [freeCount, rest] = [shape.length - fixed.length, size / sizeOf(fixed)];
  const isClear = rest === 1 || (freeCount === 1 && Number.isInteger(rest));
  return isClear ? shape.map((length) => (typeof length === 'number' ? length : rest)) : undefined;
}

export function feedOf(input: Input, given: unknown): Feed {
  if (given === undefined) refuse('it is missing');
  if (given instanceof Tensor) return feedOfTensor(input, given);
  const values = typeof given === 'bigint' ? BigInt64Array.of(given) : given;
  if (typeof given === 'bigint' && BigInt.asIntN(64, given) !== given)
    refuse(`${given} is no int64`);
  const { flat, shape: own, isComplex } = parseValues('its values', values);
  if (isComplex) refuse(`it must be real, not ${describe(given)}`);
  const isFlat = typeof given !== 'object' || ArrayBuffer.isView(given);
  const shape =
    (isFlat && shapeToFill(input, flat.length)) || (typeof given === 'object' ? own : []);
  checkShape(input, shape);
  return feedOfNumbers(input, flat, shape);
}

export function valueOfFeed({ type }: Input, feed: Feed): Value {
  if (!(feed instanceof Tensor)) return Value.known(type, feed.numbers, feed.shape);
  const holdsAllOfInt32 = type === INT32 || type === INT64;
  if (!type.integers || (feed.dtype === 'int32' && holdsAllOfInt32)) return Value.of(type, feed);
  const { low, count } = type.integers;
  const dtype = isWide(type) ? feed.dtype : 'int32';
  return Value.of(type, checkedWhole('a value', feed, dtype, low, low + count - 1));
}
