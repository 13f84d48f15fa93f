// Puts this package's gradient rules on tfjs's tape.
//
// The rules are not given to `registerGradient`: loading tfjs-layers would overwrite them, and other
// backends would get them too. Instead, each node that needs one is amended as it is recorded.
import { cast, type KernelBackend, keep, type Tensor, zeros } from '@tensorflow/tfjs-core';
import { isDouble } from '../dtypes.js';
import { takeFusedCall } from './fused_ops.js';
import {
  type GivenGradient,
  type Gradients,
  type Inputs,
  internals,
  type TapeNode,
} from './internals.js';
import { holdsComplex, isMislabelled, relabelled } from './labels.js';

export type { Gradients, Inputs };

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

/** What the tape needs to know of the rules. */
export interface Rulebook {
  ruleFor(kernel: string): ((call: Call<object>) => Gradients) | undefined;
  /** Whether the rule reads only the shapes of float and complex tensors, so they need not be kept. */
  isLinear(kernel: string): boolean;
  /** Whether the rule is needed even if all the call's tensors are real. */
  replacesStock(kernel: string, attrs: object): boolean;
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

/** While a rule runs, the real kernels that it records for a higher order get our rules too. */
let isInRule = false;

/** While the engine clones a tensor to save it, for which it records a node with a given gradient. */
let isCloning = false;

const isDiscrete = ({ dtype }: Tensor) => dtype === 'int32' || dtype === 'bool';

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
function alias(x: Tensor, label = x.dtype): Tensor {
  const y = relabelled(x, label);
  if (internals().isTapeOn()) {
    inRule(() => internals().addTapeNode('Identity', { x }, [y], null, [], {}));
  }
  return y;
}

const withTrueLabel = (x: Tensor) => (isMislabelled(x) ? alias(x, 'complex64') : x);

/** Real for a real tensor, and complex for a complex one. */
function typedLike(gradient: Tensor, x: Tensor): Tensor {
  const dtype = holdsComplex(x) ? 'complex64' : 'float32';
  return gradient.dtype === dtype ? gradient : inRule(() => cast(gradient, dtype));
}

/** Hands `backward` gradients with their true dtypes, and the tape what it will accept. */
function setGradient(node: TapeNode, backward: (dys: Tensor[]) => Gradients): void {
  node.gradient = (given) => {
    const dys = node.outputs.map((y, i) => typedLike(withTrueLabel(given[i] ?? zeros(y.shape)), y));
    const gradients = backward(dys);
    return eachInput(node.inputs, (x, name) =>
      isDiscrete(x) ? zeros(x.shape) : alias(typedLike(gradients[name](), x), 'float32'),
    );
  };
}

function refuse(node: TapeNode, reason: string): void {
  node.gradient = () => {
    throw new Error(`Cannot compute the gradient of ${node.kernelName}: ${reason}.`);
  };
}

function applyRule(node: TapeNode, kernel: string, attrs: object): void {
  const rule = rules.ruleFor(kernel) as (call: Call<object>) => Gradients;
  const save = (x: Tensor) => {
    if (rules.isLinear(kernel) && !isDiscrete(x)) return x;
    const kept = keep(alias(x));
    node.saved.push(kept);
    return kept;
  };
  const inputs = Object.fromEntries(
    Object.entries(node.inputs).map(([name, x]) => [name, save(x)]),
  );
  const [y] = node.outputs.map(save);
  setGradient(node, (dys) => {
    const gradients = inRule(() => rule({ kernel, inputs, attrs, y, dy: dys[0], dys }));
    return eachInput(inputs, (_, name) => inRule(gradients[name]));
  });
}

function amend(node: TapeNode, given: GivenGradient | null, attrs: object = {}): void {
  const { kernelName, inputs, outputs, saved } = node;
  // The custom gradients of fused ops leave out the conjugates.
  const fusedCall = given && !isCloning ? takeFusedCall(node) : undefined;
  const tensors = [...Object.values(inputs), ...outputs].filter(Boolean);
  const double = tensors.find(({ dtype }) => isDouble(dtype));
  const isOurs =
    isInRule || tensors.some(holdsComplex) || (!given && rules.replacesStock(kernelName, attrs));
  if (!double && !isOurs) return;

  if (outputs.every(isDiscrete)) {
    setGradient(node, () => eachInput(inputs, ({ shape }) => zeros(shape)));
  } else if (double) {
    refuse(node, `gradients do not pass through ${double.dtype}; use float32 or complex64`);
  } else if (isCloning) {
    applyRule(node, 'Identity', attrs);
  } else if (!given && rules.ruleFor(kernelName)) {
    applyRule(node, kernelName, attrs);
  } else if (given && !fusedCall) {
    setGradient(node, ([dy]) => given(dy, saved));
  } else {
    refuse(node, isInRule ? 'it has no higher-order one' : 'it has none for complex tensors');
  }
}

/** The engine frees what the tape saved only after a gradient that succeeds. */
function releaseTape(): void {
  const { state } = internals();
  if (state.gradientDepth > 0) return;
  for (const node of state.activeTape ?? []) for (const x of node.saved) x.dispose();
  state.activeTape = null;
}

/** Call it once: the engine outlives `reset`. The hooks do nothing on a backend that is not ours. */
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

  const addTapeNode = host.addTapeNode.bind(host);
  host.addTapeNode = (name, inputs, outputs, given, saved, attrs) => {
    addTapeNode(name, inputs, outputs, given, saved, attrs);
    if (isActive()) amend(host.state.activeTape?.at(-1) as TapeNode, given, attrs);
  };

  const gradients = host.gradients.bind(host);
  host.gradients = (...args) => {
    try {
      const { value, grads } = gradients(...args);
      const results = grads.map(withTrueLabel);
      for (const gradient of grads) if (isMislabelled(gradient)) gradient.dispose();
      return { value, grads: results };
    } catch (error) {
      if (isActive()) releaseTape();
      throw error;
    }
  };
}
