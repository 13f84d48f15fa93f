// Whole functions, each timed compiled beside itself uncompiled.
import type { Tensor, Variable } from '@tensorflow/tfjs-core';
import type { DType } from 'tfjs-backend-argand';
import { keywordNetwork, recurrentNetwork } from './models.js';
import { noise, noiseTensor, type Program, type Tools, type Workload } from './workload.js';

function compiled(name: string, shapes: number[][], make: (tools: Tools) => Program): Workload {
  const prepare = (tools: Tools) => {
    const { tf, ag, side } = tools;
    const inputs = shapes.map((shape) => noiseTensor(tools, shape));
    const fn = make(tools);
    if (side === 'uncompiled') return () => tf.tidy(() => fn(...inputs));
    const f = ag.compile(fn, { strict: true });
    return () => f(...inputs);
  };
  return { group: 'Compiled', name, peer: 'uncompiled', prepare };
}

const arithmetic =
  ({ tf }: Tools): Program =>
  (a, b) => {
    const bend = tf.mul(tf.mul(tf.sub(a, b), a), 0.5);
    return tf.add(tf.add(bend, tf.add(a, b)), tf.mul(b, 3));
  };

const spectralGate =
  ({ tf, ag }: Tools): Program =>
  (frame, floor) => {
    const spectrum = ag.rfft(frame);
    const level = ag.abs(spectrum);
    const gated = ag.mul(spectrum, tf.sigmoid(tf.sub(level, floor)));
    return [ag.irfft(gated), tf.add(tf.mul(floor, 0.9), tf.mul(level, 0.1))];
  };

function trainingStep({ tf, keras: { layers, sequential } }: Tools): Program {
  const model = sequential();
  model.add(layers.dense({ units: 128, activation: 'relu', inputShape: [64] }));
  model.add(layers.dense({ units: 10 }));
  const optimizer = tf.train.adam(1e-5);
  const weights = model.getWeights(true) as Variable[];
  return (x, y) => {
    const loss = () => tf.mean(tf.squaredDifference(model.apply(x) as Tensor, y));
    return optimizer.minimize(
      loss as Parameters<typeof optimizer.minimize>[0],
      true,
      weights,
    ) as Tensor;
  };
}

/** A compiled chain beside one `add` of its operands, which is the least that any pass over them takes. */
function chain(name: string, dtype: DType, make: (tools: Tools) => Program): Workload {
  const prepare = (tools: Tools) => {
    const { ag, side } = tools;
    const inputs = [0, 1].map(() => ag.cast(noiseTensor(tools, MILLION), dtype));
    const f = ag.compile(side === 'respelled' ? (a, b) => ag.add(a, b) : make(tools), {
      strict: true,
    });
    return () => f(...inputs);
  };
  return { group: 'Chains', name: `${name}, beside one add`, peer: 'respelled', prepare };
}

const hardSwishWithMask =
  ({ ag }: Tools): Program =>
  (x, mask) =>
    ag.where(ag.greater(mask, 0), ag.mul(x, ag.mul(ag.clip(ag.add(x, 3), 0, 6), 1 / 6)), mask);

/** A loop that carries two numbers from sample to sample. */
function phaseLockedLoop(samples: number): Workload {
  const prepare = (tools: Tools) => {
    const { tf, ag, side } = tools;
    const [values, x] = [noise(samples), noiseTensor(tools, [samples])];
    const plainly = () => {
      const errors = new Float32Array(samples);
      for (let i = 0, phase = 0, speed = 0; i < samples; i++) {
        errors[i] = values[i] * Math.cos(phase);
        speed += errors[i] * 1e-4;
        phase += speed + errors[i] * 0.01;
      }
      return errors.length;
    };
    const step = ([phase, speed]: Tensor[], sample: Tensor): [Tensor[], Tensor] => {
      const error = tf.mul(sample, tf.cos(phase));
      const next = tf.add(speed, tf.mul(error, 1e-4));
      return [[tf.add(phase, tf.add(next, tf.mul(error, 0.01))), next], error];
    };
    const start: Tensor[] = [tf.scalar(0), tf.scalar(0)];
    const f = ag.compile((signal: Tensor) => ag.scan(step, start, signal), { strict: true });
    return side === 'loops' ? plainly : () => f(x);
  };
  return { group: 'Loops', name: `phase-locked loop, ${samples} samples`, peer: 'loops', prepare };
}

const MILLION = [1024, 1024];

export const PROGRAMS: Workload[] = [
  compiled('7 arithmetic ops, 1M', [MILLION, MILLION], arithmetic),
  compiled('7 arithmetic ops, 1k', [[1024], [1024]], arithmetic),
  compiled(
    'row sums of squared differences',
    [MILLION, MILLION],
    ({ tf }) =>
      (a, b) =>
        tf.sum(tf.square(tf.sub(a, b)), 1),
  ),
  compiled(
    'spectral gate on one frame',
    [
      [1, 512],
      [1, 257],
    ],
    spectralGate,
  ),
  compiled('GRU of 64 over 49 steps', [[1, 49, 40]], recurrentNetwork),
  compiled('keyword network with batch norm', [[1, 49, 10, 1]], keywordNetwork),
  compiled(
    'Adam step of a small network',
    [
      [32, 64],
      [32, 10],
    ],
    trainingStep,
  ),
  chain('7 arithmetic ops, 1M', 'float32', arithmetic),
  chain('hard swish with a mask, 1M', 'float32', hardSwishWithMask),
  chain(
    'complex multiply-add, 1M',
    'complex64',
    ({ ag }) =>
      (a, b) =>
        ag.add(ag.mul(a, ag.conj(b)), a),
  ),
  phaseLockedLoop(20_000),
];
