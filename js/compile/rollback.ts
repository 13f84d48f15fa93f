// Undoes the assignments of a function that throws, since a replay that throws assigns nothing.
import { dispose, keep, type Optimizer, type Variable } from '@tensorflow/tfjs-core';
import { run } from '../tfjs/engine.js';
import { STEP_COUNT } from '../tfjs/optimizers.js';
import { settingOf } from './settings.js';

export function withRollback<Result>(
  variables: Variable[],
  optimizers: Optimizer[],
  work: () => Result,
): Result {
  const counts = optimizers.map((optimizer) => settingOf(optimizer, STEP_COUNT));
  const values = variables.map((x) => keep(run('Identity', { x })));
  try {
    return work();
  } catch (error) {
    for (const [k, variable] of variables.entries()) variable.assign(values[k]);
    for (const { owner, key, value } of counts) Reflect.set(owner, key, value);
    throw error;
  } finally {
    dispose(values);
  }
}
