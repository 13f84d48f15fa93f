import type { Call, Gradients } from '../tfjs/tape.js';

export { type Call, eachInput, type Inputs } from '../tfjs/tape.js';

/**
 * The gradient with respect to z is dL/d(re z) + i dL/d(im z), as in TensorFlow. A rule may give a
 * complex gradient for a real input: the tape keeps its real part.
 */
export type Rule<Attrs = object> = (call: Call<Attrs>) => Gradients;

/** By kernel name. Each rule declares the attributes that it reads. */
export type Rules = Record<string, Rule<never>>;
