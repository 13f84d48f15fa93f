// Reads plain JavaScript values: numbers, booleans, {re, im}, nested arrays and typed arrays.
import { arrayTypeOf, isList, type NumericDType, type Values } from '../dtypes.js';
import { MAX_RANK } from '../runtime/protocol.js';

export interface ComplexNumber {
  re: number;
  im: number;
}

/** Any typed array, or an array of plain values. */
export type PlainValues = number | boolean | ComplexNumber | ArrayLike<PlainValues | bigint>;

export interface Parsed {
  shape: number[];
  /** In row-major order, not yet rounded. Complex values are interleaved. */
  flat: ArrayLike<number>;
  isComplex: boolean;
  /** Booleans and typed arrays have a dtype of their own. Numbers take the one they are used in. */
  dtype?: NumericDType;
}

export function isComplexNumber(value: unknown): value is ComplexNumber {
  const { re, im } = (value ?? {}) as Partial<ComplexNumber>;
  return typeof re === 'number' && typeof im === 'number';
}

/**
 * Goes by the type's name, because `instanceof` fails for an array from another frame or a test
 * sandbox.
 */
export function dtypeOfTypedArray(array: ArrayBufferView): NumericDType {
  switch (Reflect.get(array, Symbol.toStringTag)) {
    case 'Float16Array':
    case 'Float32Array':
      return 'float32';
    case 'Float64Array':
    case 'Uint32Array':
    case 'BigInt64Array':
    case 'BigUint64Array':
      return 'float64';
    default:
      return 'int32';
  }
}

const isOfSmallIntegers = (flat: ArrayLike<number>): boolean =>
  ArrayBuffer.isView(flat) && dtypeOfTypedArray(flat) === 'int32';

/**
 * From the widest to the narrowest. A nested array takes the widest of its items' dtypes.
 * `undefined` stands for plain numbers.
 */
const WIDENING = ['float64', 'float32', undefined, 'int32', 'bool'] as const;

function shapeOf(caller: string, values: unknown): number[] {
  const shape: number[] = [];
  for (let row = values; isList(row); row = row[0]) {
    if (shape.push(row.length) > MAX_RANK) {
      throw new Error(`${caller}: the array is nested deeper than the limit of ${MAX_RANK}.`);
    }
  }
  return shape;
}

/** The first item of nested arrays that is no array itself. */
export function firstLeafOf(values: unknown): unknown {
  let first = values;
  for (let depth = 0; Array.isArray(first) && depth < MAX_RANK; depth++) first = first[0];
  return first;
}

/** Whether the first item is a string. Strings are left to tfjs-core's `tensor`. */
export const isText = (values: unknown): boolean => typeof firstLeafOf(values) === 'string';

function exactNumber(caller: string, value: bigint): number {
  const number = Number(value);
  if (Number.isFinite(number) && BigInt(number) === value) return number;
  throw new Error(`${caller}: no dtype holds the integer ${value} exactly.`);
}

/** Throws unless `values` are numbers in rows of equal length. */
export function parseValues(caller: string, values: unknown): Parsed {
  const shape = shapeOf(caller, values);
  if (ArrayBuffer.isView(values) && isList(values) && typeof values[0] !== 'bigint') {
    const flat = values as ArrayLike<number>;
    return { shape, flat, isComplex: false, dtype: dtypeOfTypedArray(values) };
  }

  const reals: number[] = [];
  const imaginaries: number[] = [];
  const dtypes = new Set<NumericDType | undefined>();
  const visit = (value: unknown, axis: number, isTyped: boolean): void => {
    if (axis < shape.length) {
      if (!isList(value) || value.length !== shape[axis]) {
        throw new Error(`${caller}: the values must be numbers, in rows of equal length.`);
      }
      const isView = ArrayBuffer.isView(value);
      if (isView) dtypes.add(dtypeOfTypedArray(value));
      for (let i = 0; i < value.length; i++) visit(value[i], axis + 1, isView);
    } else if (typeof value === 'number' || typeof value === 'boolean') {
      if (!isTyped) dtypes.add(typeof value === 'boolean' ? 'bool' : undefined);
      reals.push(Number(value));
    } else if (typeof value === 'bigint' && isTyped) {
      reals.push(exactNumber(caller, value));
    } else if (isComplexNumber(value)) {
      dtypes.add(undefined);
      imaginaries[reals.push(value.re) - 1] = value.im;
    } else if (axis > 0) {
      throw new Error(`${caller}: the values must be numbers, in rows of equal length.`);
    } else {
      throw new Error(
        `${caller}: an operand must be a tensor, a number, {re, im} or an array, not ${String(value)}.`,
      );
    }
  };
  visit(values, 0, false);

  const dtype = WIDENING.find((candidate) => dtypes.has(candidate));
  if (imaginaries.length === 0) return { shape, flat: reals, isComplex: false, dtype };
  return {
    shape,
    flat: reals.flatMap((re, i) => [re, imaginaries[i] ?? 0]),
    isComplex: true,
    dtype,
  };
}

/** Whether every value passes a test. */
export function allOf(flat: ArrayLike<number>, test: (value: number) => boolean): boolean {
  for (let i = 0; i < flat.length; i++) if (!test(flat[i])) return false;
  return true;
}

const fitsInt32 = (value: number) => (value | 0) === Math.trunc(value);

/** Rounds each value once. An int32 is truncated, as in `tf.tensor`, but never wraps around. */
export function roundedTo(caller: string, flat: ArrayLike<number>, dtype: NumericDType): Values {
  if (dtype === 'bool') return Uint8Array.from(flat, (value) => Number(value !== 0));
  const ArrayType = arrayTypeOf(dtype);
  if (flat instanceof ArrayType) return flat;
  const mayOverflow = dtype === 'int32' && !isOfSmallIntegers(flat);
  if (mayOverflow && !allOf(flat, fitsInt32)) {
    const stray = Array.from(flat).find((value) => !fitsInt32(value));
    throw new Error(`${caller}: the value ${stray} does not fit in int32.`);
  }
  return new ArrayType(flat);
}
