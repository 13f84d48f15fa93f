// Checks the arguments of `getState` and `setState`, and converts the new values.
import { allOf, type PlainValues, parseValues, roundedTo } from '../api/values.js';
import { isComplex, isList, type NumericDType } from '../dtypes.js';
import { bytesOf } from '../transfer.js';
import type { Data } from './runner.js';

export function requireState(caller: string, state: Data[], index: number): void {
  if (!Number.isInteger(index) || !(index in state))
    throw new Error(`${caller}: there is no state ${index}; the stream has ${state.length}.`);
}

/** A complex state takes `{re, im}`, or interleaved numbers. */
export function newState(state: Data[], index: number, values: PlainValues): Data {
  requireState('setState', state, index);
  if (typeof values === 'object' && values !== null && !isList(values) && 'dataId' in values)
    throw new Error('setState: the values must be an array, not a tensor. Pass its dataSync().');
  const { dtype, size } = state[index];
  const given = parseValues('setState', values);
  if (given.isComplex && !isComplex(dtype))
    throw new Error(`setState: state ${index}, of dtype ${dtype}, cannot hold complex values.`);
  const needed = isComplex(dtype) ? 2 * size : size;
  if (given.flat.length !== needed)
    throw new Error(`setState: state ${index} needs ${needed} numbers, not ${given.flat.length}.`);
  if (!allOf(given.flat, (value) => !Number.isNaN(value)))
    throw new Error(`setState: state ${index} cannot hold NaN.`);
  // A copy, because posting a view would post its whole buffer.
  return {
    dtype,
    size,
    bytes: bytesOf(roundedTo('setState', given.flat, dtype as NumericDType)).slice(),
  };
}
