// Puts the rules on tfjs's gradient tape. All that relies on the engine's internals is in this file.
//
// The rules are not given to `registerGradient`: loading tfjs-layers would overwrite them, and other
// backends would get them too. Instead, each node that needs one is amended as it is recorded.
import { cast, engine, type Tensor, zeros } from '@tensorflow/tfjs-core';
import { BackendWasm } from '../backend.js';
import { isDouble } from '../dtypes.js';
import { eachInput, type Gradients, type Inputs, type Rule } from './rule.js';
import { LINEAR_RULES, lacksStockGradient, RULES } from './rules.js';

/** The gradient of a `customGrad`, or of the engine's clone of a tensor that it saves. */
type GivenGradient = (dy: Tensor, saved: Tensor[]) => Gradients;

interface TapeNode {
  kernelName: string;
  inputs: Inputs;
  outputs: Tensor[];
  /** Disposed when the outermost gradient is done. */
  saved: Tensor[];
  gradient?: (dys: (Tensor | null)[]) => Gradients;
}

interface Internals {
  backendInstance: unknown;
  state: { activeTape?: TapeNode[] | null; gradientDepth: number };
  isTapeOn(): boolean;
  addTapeNode(
    name: string,
    inputs: Inputs,
    outputs: Tensor[],
    given: GivenGradient | null,
    saved: Tensor[],
    attrs?: object,
  ): void;
  gradients(...args: unknown[]): { value: Tensor; grads: Tensor[] };
}

const internals = () => engine() as unknown as Internals;

/** The tape accepts only float32 gradients, so complex ones cross it under that label. */
const disguised = new WeakSet<Tensor>();

/** While a rule runs, the real kernels that it records for a higher order get rules from here too. */
let isInRule = false;

/** The scopes of core's fused ops, whose custom gradients leave out the conjugates. */
const FUSED_OP = /^fused\w+__op$/;

const holdsComplex = (x: Tensor) => x.dtype === 'complex64' || disguised.has(x);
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

/** A new tensor on the same data. The backend goes by what it stores, not by the label. */
function alias(x: Tensor, dtype = x.dtype): Tensor {
  const { dataId, shape } = x;
  engine().backend.incRef(dataId);
  const y = engine().makeTensorFromTensorInfo({ dataId, shape, dtype });
  if (holdsComplex(x) && dtype !== 'complex64') disguised.add(y);
  if (internals().isTapeOn()) {
    inRule(() => internals().addTapeNode('Identity', { x }, [y], null, [], {}));
  }
  return y;
}

const revealed = (x: Tensor) => (disguised.has(x) ? alias(x, 'complex64') : x);

/** Real for a real tensor, and complex for a complex one. */
function typedLike(gradient: Tensor, x: Tensor): Tensor {
  const dtype = holdsComplex(x) ? 'complex64' : 'float32';
  return gradient.dtype === dtype ? gradient : inRule(() => cast(gradient, dtype));
}

/** Hands `backward` gradients with their true dtypes, and the tape what it will accept. */
function setGradient(node: TapeNode, backward: (dys: Tensor[]) => Gradients): void {
  node.gradient = (given) => {
    const dys = node.outputs.map((y, i) => typedLike(revealed(given[i] ?? zeros(y.shape)), y));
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
  const rule = RULES[kernel] as Rule;
  const save = (x: Tensor) => {
    if (kernel in LINEAR_RULES && !isDiscrete(x)) return x;
    const kept = engine().keep(alias(x));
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
  const tensors = [...Object.values(inputs), ...outputs].filter(Boolean);
  const double = tensors.find(({ dtype }) => isDouble(dtype));
  const isOurs =
    isInRule || tensors.some(holdsComplex) || (!given && lacksStockGradient(kernelName, attrs));
  if (!double && !isOurs) return;

  // The name of a node with a given gradient is only that of its scope.
  const isClone = given && 'x' in inputs;
  if (outputs.every(isDiscrete)) {
    setGradient(node, () => eachInput(inputs, ({ shape }) => zeros(shape)));
  } else if (double) {
    refuse(node, `gradients do not pass through ${double.dtype}; use float32 or complex64`);
  } else if (isClone) {
    applyRule(node, 'Identity', attrs);
  } else if (!given && kernelName in RULES) {
    applyRule(node, kernelName, attrs);
  } else if (given && !FUSED_OP.test(kernelName)) {
    setGradient(node, ([dy]) => given(dy, saved));
  } else {
    refuse(node, isInRule ? 'it has no higher-order one' : 'it has none for complex tensors');
  }
}

/** The engine frees what the tape saved only after a gradient that succeeds. */
function releaseTape({ state }: Internals): void {
  if (state.gradientDepth > 0) return;
  for (const node of state.activeTape ?? []) for (const x of node.saved) x.dispose();
  state.activeTape = null;
}

let isInstalled = false;

/** Once is enough: the engine outlives `reset`, and the hooks do nothing on another backend. */
export function installGradients(): void {
  if (isInstalled) return;
  isInstalled = true;
  const host = internals();
  const isActive = () => host.backendInstance instanceof BackendWasm;

  const addTapeNode = host.addTapeNode.bind(host);
  host.addTapeNode = (name, inputs, outputs, given, saved, attrs) => {
    addTapeNode(name, inputs, outputs, given, saved, attrs);
    if (isActive()) amend(host.state.activeTape?.at(-1) as TapeNode, given, attrs);
  };

  const gradients = host.gradients.bind(host);
  host.gradients = (...args) => {
    try {
      const { value, grads } = gradients(...args);
      const results = grads.map(revealed);
      for (const gradient of grads) if (disguised.has(gradient)) gradient.dispose();
      return { value, grads: results };
    } catch (error) {
      if (isActive()) releaseTape(host);
      throw error;
    }
  };
}
