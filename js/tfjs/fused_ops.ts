// Core's fused ops reach the tape as custom gradients, which hide the kernel that they ran.
import { _FusedMatMul, FusedConv2D, FusedDepthwiseConv2D } from '@tensorflow/tfjs-core';
import { type Inputs, internals, type TapeNode } from './internals.js';

/** The scope in which core runs each of the kernels. */
const SCOPES = new Map([
  [_FusedMatMul, 'fusedMatMul__op'],
  [FusedConv2D, 'fusedConv2d__op'],
  [FusedDepthwiseConv2D, 'fusedDepthwiseConv2d__op'],
]);

/** One level for the custom gradient's forward function, and one for the kernel. */
const DIRECTLY_IN_CUSTOM_GRADIENT = 2;

export interface FusedCall {
  kernel: string;
  inputs: Inputs;
  attrs: object;
  /** Of the kernel's output, which core may then reshape. */
  shape: number[];
}

let pending: FusedCall | undefined;

export const isFusedKernel = (kernel: string): boolean => SCOPES.has(kernel);

/** A fused kernel reports each of its calls here. */
export function noteFusedCall(call: FusedCall): void {
  const { gradientDepth, kernelDepth } = internals().state;
  if (gradientDepth > 0 && kernelDepth === DIRECTLY_IN_CUSTOM_GRADIENT) pending = call;
}

/**
 * The call behind a custom gradient's node, if that is one of core's fused ops: it has that op's
 * scope, and it ran that op's kernel on its own inputs.
 */
export function takeFusedCall(node: TapeNode): FusedCall | undefined {
  const call = pending;
  pending = undefined;
  if (!call || SCOPES.get(call.kernel) !== node.kernelName) return undefined;
  const operands = Object.values(call.inputs);
  return Object.values(node.inputs).every((x) => operands.includes(x)) ? call : undefined;
}
