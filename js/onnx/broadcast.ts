// Elementwise formulas and reductions on values, in the order in which those lie.
import { broadcast_util, type Tensor } from '@tensorflow/tfjs-core';
import { run } from '../tfjs/engine.js';
import type { ElementType } from './element_types.js';
import { refuse } from './errors.js';
import { axisIn, rowMajor, sizeOf } from './layout.js';
import { Value } from './value.js';

export const broadcastShape = (shapes: number[][]): number[] =>
  shapes.reduce((a, b) => broadcast_util.assertAndGetBroadcastShape(a, b));

export function commonTypeOf([first, ...others]: Value[]): ElementType {
  const other = others.find(({ type }) => type !== first.type);
  if (other) refuse(`its inputs must have one type, not ${first.type.name} and ${other.type.name}`);
  return first.type;
}

/**
 * Applies a formula to operands that broadcast. It works in the order of one that has the result's
 * size, and rather not of a weight, so that the fewest elements move.
 */
export function elementwise(
  operands: Value[],
  formula: (...tensors: Tensor[]) => Tensor,
  type = operands[0].type,
): Value {
  if (operands.length === 1) return operands[0].like(formula(operands[0].held()), type);
  const shape = broadcastShape(operands.map((x) => x.shape));
  const whole = operands.filter(({ size }) => size === sizeOf(shape));
  const leader = whole.find(({ storage }) => storage && !storage.kept) ?? whole.at(0);
  const order = leader?.withRank(shape.length).order ?? rowMajor(shape.length);
  const tensors = operands.map((x) =>
    x.size === 1 && !whole.includes(x)
      ? x.reshaped([]).dense()
      : x.withRank(shape.length).inOrder(order),
  );
  return Value.of(type, formula(...tensors), order);
}

/** Reduces a tensor along some axes, which stay with a length of 1. */
export type Reducer = (x: Tensor, axes: number[]) => Tensor;

export const reducerOf =
  (kernel: string): Reducer =>
  (x, axis) =>
    run(kernel, { x }, { axis, reductionIndices: axis, keepDims: true });

export function reduced(x: Value, axes: number[], reducer: Reducer): Value {
  const places = axes.map((axis) => x.placeOf(axis));
  return x.like(reducer(x.held(), places));
}

/** A vector as a value of this rank, with its elements along one axis. */
export function alongAxis(vector: Value, axis: number, rank: number): Value {
  return vector.reshaped(new Array(rank).fill(1).with(axisIn(rank, axis), vector.size));
}
