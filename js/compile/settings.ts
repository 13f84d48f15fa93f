// The JavaScript values that a training step depends on: a program is good only while they hold.
import type { Optimizer } from '@tensorflow/tfjs-core';
import { STEP_COUNT } from '../tfjs/optimizers.js';
import { isPlainObject } from './structure.js';

/** A property, and the value that it had. */
export interface Setting {
  owner: object;
  key: string;
  value: unknown;
}

export const settingOf = (owner: object, key: string): Setting => ({
  owner,
  key,
  value: Reflect.get(owner, key),
});

export const holds = ({ owner, key, value }: Setting): boolean =>
  Object.is(Reflect.get(owner, key), value);

/** The own properties of an object, and those of the arrays and plain objects in them. */
function settingsIn(owner: object, seen = new Set<object>()): Setting[] {
  if (seen.has(owner)) return [];
  seen.add(owner);
  return Object.getOwnPropertyNames(owner).flatMap((key) => {
    const setting = settingOf(owner, key);
    const { value } = setting;
    const isNested = Array.isArray(value) || isPlainObject(value);
    return isNested ? [setting, ...settingsIn(value, seen)] : setting;
  });
}

/** An optimiser's rates and the variables of its state, which `setWeights` replaces, but not its step count. */
export const settingsOfOptimizer = (optimizer: Optimizer): Setting[] =>
  settingsIn(optimizer).filter(({ key }) => key !== STEP_COUNT);
