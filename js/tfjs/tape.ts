// Puts this package's gradient rules on tfjs's tape.
//
// The rules are not given to `registerGradient`: loading tfjs-layers would overwrite them, and other
// backends would get them too. Instead, each node that needs one is amended as it is recorded.
import { type KernelBackend, keep, reshape, type Tensor } from '@tensorflow/tfjs-core';
import type { DType } from '../dtypes.js';
import { takeHiddenCall } from './composites.js';
import { run } from './engine.js';
import { type Gradients, type Inputs, internals, type TapeNode } from './internals.js';
import { isComplexOrDouble, isMislabelled, relabelled, trueDType } from './labels.js';
import { cut, sourcesOf } from './tape_cuts.js';
import { hasUserGradient } from './user_gradients.js';

export type { Gradients, Inputs };

/** A kernel's call, as the tape records it. */
export interface Recorded<Attrs> {
  kernel: string;
  inputs: Inputs;
  attrs: Attrs;
  /** The outputs. */
  ys: Tensor[];
}

/** The same, as the backward pass sees it. */
export interface Call<Attrs> extends Recorded<Attrs> {
  /** The first output, and the gradient with respect to it. */
  y: Tensor;
  dy: Tensor;
  /** The gradients with respect to every output, each in its output's dtype. */
  dys: Tensor[];
  /** Whether this input is also the input of a Relu on the tape. */
  feedsRelu(name: string): boolean;
}

/** What the tape needs to know of the rules. */
export interface Rulebook {
  ruleFor(kernel: string): ((call: Call<object>) => Gradients) | undefined;
  /**
   * Whether the rule reads only the shapes of float and complex tensors, so that the tape need not
   * save them.
   */
  readsOnlyShapes(kernel: string): boolean;
  /** Adds the rules for the kernels of an optional module. */
  add(rules: Record<string, (call: Call<never>) => Gradients>): void;
}

/** The gradients of a kernel that treats all its inputs alike. */
export function eachInput(
  inputs: Inputs,
  gradient: (input: Tensor, name: string) => Tensor,
): Gradients {
  return Object.fromEntries(
    Object.entries(inputs).map(([name, input]) => [name, () => gradient(input, name)]),
  );
}

let rules: Rulebook;

/**
 * True while a rule runs. The kernels that it calls get our rules for higher orders, even if the
 * user has registered others.
 */
let isInRule = false;

/**
 * True while the engine clones a tensor to save it. The engine records that clone as a node with
 * its own gradient function.
 */
let isCloning = false;

const reluInputsByTape = new WeakMap<TapeNode[], Set<number>>();

/** The ids of the tensors that have been the input of a Relu on the current tape. */
function reluInputsOnTape(): Set<number> {
  const tape = internals().state.activeTape as TapeNode[];
  const ids = reluInputsByTape.get(tape) ?? new Set();
  reluInputsByTape.set(tape, ids);
  return ids;
}

const isDiscrete = ({ dtype }: Tensor) => dtype !== 'float32' && !isComplexOrDouble(dtype);

const zeros = (shape: number[], dtype: DType) => run('Fill', {}, { shape, value: 0, dtype });

function inRule<Result>(work: () => Result): Result {
  const outer = isInRule;
  isInRule = true;
  try {
    return work();
  } finally {
    isInRule = outer;
  }
}

/** A new tensor on the same data, which the tape sees as an Identity of `x`. */
function alias(x: Tensor, label: DType = x.dtype): Tensor {
  const y = relabelled(x, label);
  if (internals().isTapeOn()) {
    inRule(() => internals().addTapeNode('Identity', { x }, [y], null, [], {}));
  }
  return y;
}

const withTrueLabel = (x: Tensor) => (isMislabelled(x) ? alias(x, trueDType(x)) : x);

const gradientDType = (x: Tensor): DType => (isDiscrete(x) ? 'float32' : trueDType(x));

/** Casts a gradient to the dtype of `x`. If `x` is real, that keeps the real part. */
function typedLike(gradient: Tensor, x: Tensor): Tensor {
  const dtype = gradientDType(x);
  return gradient.dtype === dtype
    ? gradient
    : inRule(() => run('Cast', { x: gradient }, { dtype }));
}

function failure({ kernelName }: TapeNode, reason: string): Error {
  return new Error(`Cannot compute the gradient of ${kernelName}: ${reason}.`);
}

/**
 * Makes `backward` the node's gradient. It receives gradients in their true dtypes, and its results
 * are labelled float32 for the tape.
 */
function setGradient(node: TapeNode, backward: (dys: Tensor[]) => Gradients): void {
  node.gradient = (given) => {
    const dys = node.outputs.map((y, i) => {
      const dy = given[i];
      return dy ? typedLike(withTrueLabel(dy), y) : zeros(y.shape, gradientDType(y));
    });
    const gradients = backward(dys);
    return eachInput(node.inputs, (x, name) => {
      if (gradients[name]) return alias(typedLike(gradients[name](), x), 'float32');
      if (isDiscrete(x)) return zeros(x.shape, 'float32');
      throw failure(node, `it has none with respect to ${name}`);
    });
  };
}

/**
 * Gives a node our rule for `call`. `shape` is the shape of the kernel's output, if tfjs-core
 * reshaped that to make the node's output.
 */
function applyRule(node: TapeNode, call: Recorded<object>, shape?: number[]): void {
  const rule = rules.ruleFor(call.kernel) as (call: Call<object>) => Gradients;
  const readsOnlyShapes = rules.readsOnlyShapes(call.kernel);
  const save = (x: Tensor): Tensor => {
    // The ragged kernels have inputs that are lists of tensors.
    if (Array.isArray(x)) return x.map(save) as unknown as Tensor;
    if (call.kernel === 'Identity' || (readsOnlyShapes && !isDiscrete(x))) return x;
    const kept = keep(alias(x));
    node.saved.push(kept);
    return kept;
  };
  // The tape cannot walk past an optional input that was left out.
  const present = Object.entries(call.inputs).filter(([, x]) => x);
  node.inputs = Object.fromEntries(present);
  const inputs = Object.fromEntries(present.map(([name, x]) => [name, save(x)]));
  const ys = call.ys.map(save);
  const feedsRelu = (name: string) => reluInputsOnTape().has(call.inputs[name].id);
  setGradient(node, (dys) => {
    const gradients = inRule(() => {
      const dy = shape ? reshape(dys[0], shape) : dys[0];
      return rule({ ...call, inputs, ys, y: ys[0], dy, dys, feedsRelu });
    });
    const later = Object.entries(gradients).map(([name, of]) => [name, () => inRule(of)]);
    return Object.fromEntries(later);
  });
}

const hasComplexOrDouble = ({ inputs, outputs }: TapeNode) =>
  [...Object.values(inputs), ...outputs].some((x) => x && isComplexOrDouble(trueDType(x)));

/**
 * Wraps a user's or tfjs-core's gradient so that it sees true dtypes, if the node has complex or
 * double tensors.
 */
function adapt(node: TapeNode): void {
  const { gradient } = node;
  if (gradient && hasComplexOrDouble(node)) setGradient(node, gradient);
}

/**
 * Amends a node that came with its own gradient: one from `customGrad`, or the engine's clone of a
 * tensor that it saves.
 */
function amendCustom(node: TapeNode): void {
  const { inputs, outputs: ys } = node;
  const hidden = isCloning ? undefined : takeHiddenCall(node);
  if (hidden) applyRule(node, { ...hidden, ys }, hidden.shape);
  else if (isCloning) applyRule(node, { kernel: 'Identity', inputs, attrs: {}, ys });
  else adapt(node);
}

/**
 * Whether to use the gradient that the user registered. Kernels that our rules call always keep our
 * rules.
 */
const usesUserGradient = (kernel: string) => !isInRule && hasUserGradient(kernel);

function amendKernel(node: TapeNode, attrs: object): void {
  const { kernelName: kernel, inputs, outputs: ys } = node;
  if (kernel === 'Relu') reluInputsOnTape().add(inputs.x.id);
  if (usesUserGradient(kernel)) adapt(node);
  else if (ys.every(isDiscrete) && Object.values(inputs).some((x) => x && !isDiscrete(x)))
    cut(node);
  else if (rules.ruleFor(kernel)) applyRule(node, { kernel, inputs, attrs, ys });
  else node.gradient = undefined;
}

/**
 * The engine records the clones that it saves before the node that they are saved for. The clone of an
 * output then seems not to depend on the input, and the second derivative of `tanh` loses a term.
 */
function moveBeforeSavedClones(tape: TapeNode[]): void {
  const node = tape.pop() as TapeNode;
  tape.splice(tape.length - node.saved.length, 0, node);
}

/** The engine frees what the tape saved only after a gradient that succeeds. */
function releaseTape(): void {
  const { state } = internals();
  if (state.gradientDepth > 0) return;
  for (const node of state.activeTape ?? []) for (const x of node.saved) x.dispose();
  state.activeTape = null;
}

/**
 * Gives a gradient of zeros to each `x` that affects `y` only through cut nodes (see tape_cuts.ts).
 * An `x` with no effect at all is left for tfjs-core to refuse.
 */
function withZeros(grads: (Tensor | undefined)[], xs: Tensor[], y: Tensor, tape: TapeNode[]) {
  if (grads.every(Boolean)) return grads;
  const sources = sourcesOf(y, tape);
  return xs.map(
    (x, k) => grads[k] ?? (sources.has(x.id) ? zeros(x.shape, gradientDType(x)) : undefined),
  );
}

/**
 * Installs the rules. Call it only once, because the hooks survive `engine().reset()`. They do
 * nothing on other backends.
 */
export function hookTape(
  rulebook: Rulebook,
  isOurs: (backend: KernelBackend | null) => boolean,
): void {
  rules = rulebook;
  const host = internals();
  const isActive = () => isOurs(host.backendInstance);

  const clone = host.clone.bind(host);
  host.clone = (x) => {
    isCloning = true;
    try {
      return clone(x);
    } finally {
      isCloning = false;
    }
  };

  // Our rules save what they need themselves.
  const tensorsToSave = host.getTensorsForGradient.bind(host);
  host.getTensorsForGradient = (kernel, inputs, outputs) =>
    isActive() && !usesUserGradient(kernel) ? [] : tensorsToSave(kernel, inputs, outputs);

  const addTapeNode = host.addTapeNode.bind(host);
  host.addTapeNode = (name, inputs, outputs, given, saved, attrs) => {
    addTapeNode(name, inputs, outputs, given, saved, attrs);
    if (!isActive()) return;
    const tape = host.state.activeTape as TapeNode[];
    const node = tape.at(-1) as TapeNode;
    if (host.state.gradientDepth > 1) moveBeforeSavedClones(tape);
    if (given) amendCustom(node);
    else amendKernel(node, attrs ?? {});
  };

  const gradients = host.gradients.bind(host);
  host.gradients = (f, xs, dy, allowsNone) => {
    if (!isActive()) return gradients(f, xs, dy, allowsNone);
    let tape: TapeNode[] = [];
    const forward = () => {
      tape = host.state.activeTape as TapeNode[];
      return f();
    };
    try {
      const { value, grads } = gradients(forward, xs, dy, true);
      const results = grads.map((gradient) => gradient && withTrueLabel(gradient));
      for (const gradient of grads) if (gradient && isMislabelled(gradient)) gradient.dispose();
      return { value, grads: allowsNone ? results : withZeros(results, xs, value, tape) };
    } catch (error) {
      releaseTape();
      throw error;
    }
  };
}
