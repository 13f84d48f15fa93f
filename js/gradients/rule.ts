import type { Tensor } from '@tensorflow/tfjs-core';

export type Inputs = Record<string, Tensor>;

/** By input name. Only those on the way to a parameter are called. */
export type Gradients = Record<string, () => Tensor>;

/** A kernel's call, as the backward pass sees it. */
export interface Call<Attrs> {
  kernel: string;
  inputs: Inputs;
  attrs: Attrs;
  /** The first output, and the gradient with respect to it. */
  y: Tensor;
  dy: Tensor;
  /** The gradients with respect to every output. */
  dys: Tensor[];
}

/**
 * The gradient with respect to z is dL/d(re z) + i dL/d(im z), as in TensorFlow. A rule need not mind
 * which inputs are real: of their gradients, the tape keeps the real part.
 */
export type Rule<Attrs = object> = (call: Call<Attrs>) => Gradients;

/** By kernel name. Each rule declares the attributes that it reads. */
export type Rules = Record<string, Rule<never>>;

/** The gradients of a kernel that treats all its inputs alike. */
export function eachInput(
  inputs: Inputs,
  gradient: (input: Tensor, name: string) => Tensor,
): Gradients {
  return Object.fromEntries(
    Object.entries(inputs).map(([name, input]) => [name, () => gradient(input, name)]),
  );
}
