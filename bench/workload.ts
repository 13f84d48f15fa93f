// What a workload of the benchmark is.
import type * as Core from '@tensorflow/tfjs-core';
import type * as Keras from '@tensorflow/tfjs-layers';
import type * as Argand from 'tfjs-backend-argand';
import type * as Linalg from 'tfjs-backend-argand/linalg';
import type { Lapack } from './lapack.js';

export type Side =
  'argand' | 'uncompiled' | 'respelled' | 'official' | 'cpu' | 'pffft' | 'lapack' | 'loops';

export interface Tools {
  tf: typeof Core;
  ag: typeof Argand;
  linalg: typeof Linalg;
  keras: typeof Keras;
  side: Side;
}

export interface Workload {
  group: string;
  name: string;
  peer: Side;
  flops?: number;
  /** Makes the inputs, and returns the call to time. */
  prepare(tools: Tools): () => Core.TensorContainer;
  /** What PFFFT does in its place. */
  transforms?: { rows: number; length: number; isReal: boolean };
  prepareLapack?(lapack: Lapack): () => void;
}

export const noise = (length: number) => Float32Array.from({ length }, (_, i) => Math.sin(i * i));
export const sizeOf = (shape: number[]) => shape.reduce((a, b) => a * b, 1);

export const noiseTensor = ({ tf }: Tools, shape: number[]) =>
  tf.tensor(noise(sizeOf(shape)), shape);

export type Program = (...inputs: Core.Tensor[]) => Core.TensorContainer;

export type Call = (tools: Tools, ...inputs: Core.Tensor4D[]) => Core.TensorContainer;

/** `call` on noise of these shapes, beside the official backend unless `more` names another peer. */
export function workload(
  group: string,
  name: string,
  shapes: number[][],
  call: Call,
  more: Partial<Workload> & { dtype?: Argand.DType } = {},
): Workload {
  const prepare = (tools: Tools) => {
    const inputs = shapes.map((shape) => {
      const real = noiseTensor(tools, shape);
      if (more.dtype === 'complex64') return tools.tf.complex(real, tools.tf.reverse(real));
      return more.dtype ? tools.ag.cast(real, more.dtype) : real;
    });
    return () => call(tools, ...(inputs as Core.Tensor4D[]));
  };
  return { group, name, peer: 'official', prepare, ...more };
}
