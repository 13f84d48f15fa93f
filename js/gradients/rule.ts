import type { Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { div, mul } from '../api/math.js';
import { type Call, eachInput, type Gradients, type Inputs } from '../tfjs/tape.js';
import { conjIfComplex, widened } from './arithmetic.js';
import { sumTo } from './broadcast.js';

export { type Call, eachInput };

/**
 * The gradient with respect to z is dL/d(re z) + i dL/d(im z), as in TensorFlow. A rule may give a
 * gradient in another float or complex dtype than its input's: the tape casts it. It leaves out the
 * inputs that have none. It must not read any tensor's values, so that it can be recorded.
 */
export type Rule<Attrs = object> = (call: Call<Attrs>) => Gradients;

/** By kernel name. Each rule declares the attributes that it reads. */
export type Rules = Record<string, Rule<never>>;

/**
 * A formula of the inputs, the output `y` and its gradient `dy`, which all come in the output's
 * precision.
 */
export type Formula = (tensors: Inputs, attrs: Record<string, number>) => Tensor;

/** An elementwise rule, from each input's gradient in the broadcast shape. */
export function broadcasting(formulas: Record<string, Formula>): Rule<Record<string, number>> {
  return ({ inputs, attrs, y, dy }) => {
    const tensors: Inputs = { y, dy };
    for (const [name, x] of Object.entries(inputs)) tensors[name] = widened(x, y);
    return eachInput(inputs, ({ shape }, name) => sumTo(formulas[name](tensors, attrs), shape));
  };
}

/** An elementwise rule, from the real or complex derivative with respect to each input. */
export function derivatives(slopes: Record<string, Formula>): Rule<Record<string, number>> {
  const chained = Object.entries(slopes).map(([name, slope]): [string, Formula] => [
    name,
    (tensors, attrs) => mul(tensors.dy, conjIfComplex(slope(tensors, attrs))),
  ]);
  return broadcasting(Object.fromEntries(chained));
}

/**
 * For a derivative that equals `1 / divisor`. The reciprocal alone could overflow, so `dy` is
 * divided instead.
 */
export const dividingBy =
  (divisor: Formula): Formula =>
  (tensors, attrs) =>
    div(tensors.dy, conjIfComplex(divisor(tensors, attrs)));

/** For a kernel that is constant between its jumps. */
export const piecewiseConstant: Rule = ({ inputs }) =>
  eachInput(inputs, ({ shape }) => zeros(shape));
