// Some of tfjs-core's ops run several kernels, and go wrong in a way that no single kernel can see.
// Each op runs in a scope with its name, from which the backend can tell that it is inside one.
import { _FusedMatMul, FusedConv2D, FusedDepthwiseConv2D } from '@tensorflow/tfjs-core';
import { type Inputs, internals, type TapeNode } from './internals.js';

const SCOPES = {
  /** The scopes of the fused ops, by the kernel that each runs inside a custom gradient. */
  fused: new Map([
    [_FusedMatMul, 'fusedMatMul__op'],
    [FusedConv2D, 'fusedConv2d__op'],
    [FusedDepthwiseConv2D, 'fusedDepthwiseConv2d__op'],
  ]),
  softmaxCrossEntropy: 'softmaxCrossEntropy__op',
  fromPixels: 'fromPixels__op',
  /** The ops that drop an imaginary part or omit a conjugate, each with what to use instead. */
  onlyForReals: new Map([
    ['moments__op', 'tf.mean and ag.variance'],
    ['cosineDistance__op', 'ag.vdot'],
    ['rgbToGrayscale__op', 'ag.matMul with the weights'],
    ['gramSchmidt__op', "qr from 'tfjs-backend-argand/linalg'"],
  ]),
};

/** Whether `tf.browser.fromPixels` is running. It has no kernel here, and just makes a tensor. */
export const isReadingPixels = (): boolean =>
  internals().state.scopeStack.some(({ name }) => name === SCOPES.fromPixels);

/** A kernel calls this when it is given a complex tensor. */
export function refuseComplexInRealOps(): void {
  for (const { name } of internals().state.scopeStack) {
    const advice = SCOPES.onlyForReals.get(name);
    if (!advice) continue;
    const op = name.replace('__op', '');
    throw new Error(`${op}: tfjs-core's formula is wrong for complex tensors. Use ${advice}.`);
  }
}

/** One level for the custom gradient's forward function, and one for the kernel. */
const DIRECTLY_IN_CUSTOM_GRADIENT = 2;

/**
 * The kernel call behind one of tfjs-core's custom gradients. `kernel` names the rule that replaces
 * it.
 */
export interface HiddenCall {
  kernel: string;
  inputs: Inputs;
  attrs: object;
  /** The shape of the kernel's output, which tfjs-core may then reshape. */
  shape: number[];
}

let pending: HiddenCall | undefined;

export const isFusedKernel = (kernel: string): boolean => SCOPES.fused.has(kernel);

/** A fused kernel reports each of its calls here. */
export function noteFusedCall(call: HiddenCall): void {
  const { gradientDepth, kernelDepth } = internals().state;
  if (gradientDepth > 0 && kernelDepth === DIRECTLY_IN_CUSTOM_GRADIENT) pending = call;
}

/**
 * Recognises tfjs-core's fused op: the node has that op's scope name, and the last fused kernel ran
 * on the node's inputs.
 */
function takeFusedCall(node: TapeNode): HiddenCall | undefined {
  const call = pending;
  pending = undefined;
  if (!call || SCOPES.fused.get(call.kernel) !== node.kernelName) return undefined;
  const operands = Object.values(call.inputs);
  return Object.values(node.inputs).every((x) => operands.includes(x)) ? call : undefined;
}

/**
 * Recognises tfjs-core's softmax cross-entropy: the node has its scope name, and saved the labels
 * and one more tensor.
 */
function crossEntropyCall({
  kernelName,
  inputs,
  outputs,
  saved,
}: TapeNode): HiddenCall | undefined {
  if (kernelName !== SCOPES.softmaxCrossEntropy) return undefined;
  const [labels, logits] = Object.values(inputs);
  if (!logits || saved.length !== 2 || saved[0].dataId !== labels.dataId) return undefined;
  const { shape } = outputs[0];
  return { kernel: 'SoftmaxCrossEntropy', inputs: { labels, logits }, attrs: {}, shape };
}

/** The call behind a custom gradient's node, if that is core's and one of our rules must replace it. */
export const takeHiddenCall = (node: TapeNode): HiddenCall | undefined =>
  takeFusedCall(node) ?? crossEntropyCall(node);
