// How long an ONNX model takes, and where that time goes.
import * as tf from '@tensorflow/tfjs-core';
import type { StepTime } from 'tfjs-backend-argand';
import type { Feeds, OnnxModel } from 'tfjs-backend-argand/onnx';

/** Enough for the model to compile itself, and for the engine to optimise its loops. */
const LEAST_BATCHES = 4;
const MEASURE_MS = 500;

/** A batch is as many calls as take this long, because a browser's clock is coarse. */
const BATCH_MS = 20;

/** The time of a call in the fastest batch, in milliseconds. */
export function steadyTime(model: OnnxModel, feeds: Feeds): number {
  const times = [];
  const end = performance.now() + MEASURE_MS;
  while (times.length < LEAST_BATCHES || performance.now() < end) {
    const start = performance.now();
    let calls = 0;
    for (; calls === 0 || performance.now() < start + BATCH_MS; calls++)
      tf.dispose(model.run(feeds));
    times.push((performance.now() - start) / calls);
  }
  return Math.min(...times);
}

export interface StepGroup {
  /** The kernels that its steps run, or the operator of its nodes. */
  kind: string;
  count: number;
  ms: number;
  /** Of the time of all steps, from 0 to 1. */
  share: number;
}

/** A step is "Kernel + Kernel: shapes". A model that has no program gives "node 'name' (Operator)". */
function kindOf(step: string): string {
  if (step.startsWith('function ')) return 'Identity';
  if (step.startsWith('node ')) return step.slice(step.lastIndexOf('(') + 1, -1);
  return [...new Set(step.split(':')[0].split(' + '))].join(' + ');
}

/** Adds up the steps of each kind in a model's profile. The slowest kind comes first. */
export function slowestSteps(profile: StepTime[]): StepGroup[] {
  const total = profile.reduce((sum, { ms }) => sum + ms, 0);
  const groups = new Map<string, StepGroup>();
  for (const { step, ms } of profile) {
    const kind = kindOf(step);
    const group = groups.get(kind) ?? { kind, count: 0, ms: 0, share: 0 };
    group.count++;
    group.ms += ms;
    group.share = total > 0 ? group.ms / total : 0;
    groups.set(kind, group);
  }
  return [...groups.values()].sort((a, b) => b.ms - a.ms);
}
