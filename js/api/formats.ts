// The data formats of src/core, for ranks 3, 4 and 5.

import { Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { DATA_FORMATS } from '../runtime/protocol.js';
import { runKernel } from './operands.js';

export type DataFormat = 'NHWC' | 'NCHW';

/** W is the last spatial dimension and H the one before; '0', '1' and '2' count from the first. */
export type Dim = 'N' | 'C' | 'D' | 'H' | 'W' | '0' | '1' | '2';

function callPrivate(name: string, parameters: Record<string, unknown>): number[] {
  return activeBackend(name).caller.callByName(name, parameters);
}

/** Takes any letter case, and also NWC, NCW, NDHWC, NCDHW and Keras's names. */
export const parseFormat = /* @__PURE__ */ checked(
  'parseFormat(text)',
  (text: string): DataFormat => DATA_FORMATS[callPrivate('parseFormat', { format: text })[0]],
);

export const dimIndex = /* @__PURE__ */ checked(
  'dimIndex(format, dim, rank?)',
  (format: string, dim: Dim, rank = 4): number => callPrivate('dimIndex', { format, dim, rank })[0],
);

/** One dimension of a tensor or a shape, or its entry in a list such as strides. */
export const getDim = /* @__PURE__ */ checked(
  'getDim(of, format, dim)',
  <T = number>(of: Tensor | readonly T[], format: string, dim: Dim): T => {
    const list = (of instanceof Tensor ? of.shape : of) as readonly T[];
    return list[dimIndex(format, dim, list.length)];
  },
);

export const convertShape = /* @__PURE__ */ checked(
  'convertShape(shape, from, to)',
  <T = number>(shape: readonly T[], from: string, to: string): T[] =>
    callPrivate('convertShape', { from, to, rank: shape.length }).map((axis) => shape[axis]),
);

export const shapeFromFormat = /* @__PURE__ */ checked(
  'shapeFromFormat(format, batch, spatial, channels)',
  (format: string, batch: number, spatial: readonly number[], channels: number): number[] =>
    convertShape([batch, ...spatial, channels], 'NHWC', format),
);

/** Reorders a tensor's data, of any dtype. */
export const convertLayout = /* @__PURE__ */ checked(
  'convertLayout(x, from, to)',
  (x: Tensor, from: string, to: string): Tensor => {
    return runKernel(
      'convertLayout',
      'Transpose',
      { x },
      { perm: convertShape([...x.shape.keys()], from, to) },
    );
  },
);
