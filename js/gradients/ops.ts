// The ops that the rules use. Core's functions would refuse complex operands, or widen real ones.
import { backend_util, reshape, scalar, type Tensor, util } from '@tensorflow/tfjs-core';
import { run } from '../tfjs/engine.js';

type Value = Tensor | number;

export { run };

const toTensor = (value: Value): Tensor => (typeof value === 'number' ? scalar(value) : value);
const binary = (kernel: string) => (a: Value, b: Value) =>
  run(kernel, { a: toTensor(a), b: toTensor(b) });

export const add = binary('Add');
export const sub = binary('Sub');
export const mul = binary('Multiply');
export const div = binary('RealDiv');
export const pow = binary('Pow');

export const neg = (x: Tensor): Tensor => run('Neg', { x });
export const conj = (x: Tensor): Tensor => run('Conj', { x });
export const real = (input: Tensor): Tensor => run('Real', { input });
export const imag = (input: Tensor): Tensor => run('Imag', { input });

export function timesI(x: Tensor): Tensor {
  return run('Complex', { real: neg(imag(x)), imag: real(x) });
}

export function replaceZeros(x: Tensor, value: number): Tensor {
  return run('Select', { condition: binary('Equal')(x, 0), t: scalar(value), e: x });
}

/** `a / b`, and 0 where the real `b` is 0. */
export function divOrZero(a: Tensor, b: Tensor): Tensor {
  return div(a, replaceZeros(b, Number.POSITIVE_INFINITY));
}

/** Core's cannot broadcast to an empty shape. */
export function broadcastTo(x: Tensor, shape: number[]): Tensor {
  return add(x, run('Fill', {}, { shape, value: 0, dtype: 'float32' }));
}

/** Undoes broadcasting from `shape`. */
export function sumTo(x: Tensor, shape: number[]): Tensor {
  if (util.arraysEqual(x.shape, shape)) return x;
  const axis = backend_util.getReductionAxes(shape, x.shape);
  return reshape(run('Sum', { x }, { axis, keepDims: true }), shape);
}

export function padAxis(x: Tensor, axis: number, before: number, after: number): Tensor {
  const paddings = x.shape.map(() => [0, 0]).with(axis, [before, after]);
  return run('PadV2', { x }, { paddings, constantValue: 0 });
}

/** Crops or zero-pads the end of every axis. */
export function resize(x: Tensor, shape: number[]): Tensor {
  const size = shape.map((extent, axis) => Math.min(extent, x.shape[axis]));
  const paddings = shape.map((extent, axis) => [0, extent - size[axis]]);
  const cropped = run('Slice', { x }, { begin: shape.map(() => 0), size });
  return run('PadV2', { x: cropped }, { paddings, constantValue: 0 });
}

export function resizeLast(x: Tensor, length: number): Tensor {
  return resize(x, x.shape.with(-1, length));
}

/** `count` integers from `start`. */
export function integers(count: number, start = 0, step = 1): Tensor {
  return run('Range', {}, { start, stop: start + count * step, step, dtype: 'int32' });
}
