// TensorFlow's graph ops that tfjs-converter lacks, or for which it gives another value.

import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { audioOps } from './audio.js';
import { convolutionOps } from './convolution.js';
import { creationOps } from './creation.js';
import { dtypeOps } from './dtypes.js';
import { elementwiseOps } from './elementwise.js';
import { matrixOps } from './matrices.js';
import { movementOps } from './movement.js';
import type { GraphNode } from './node.js';
import { normalizationOps } from './normalization.js';
import { poolingOps } from './pooling.js';
import { spectralOps } from './spectral.js';
import { stringOps } from './strings.js';

export type { GraphNode };

/** `@tensorflow/tfjs-converter` or `@tensorflow/tfjs`. */
export interface Converter {
  registerOp(name: string, execute: (node: GraphNode) => Tensor | Tensor[]): void;
}

const FAMILIES = [
  audioOps,
  convolutionOps,
  creationOps,
  dtypeOps,
  elementwiseOps,
  matrixOps,
  movementOps,
  normalizationOps,
  poolingOps,
  spectralOps,
  stringOps,
];

/** Adds and mends graph ops for the models that are loaded afterwards. The backend may start later. */
export const registerGraphOps = /* @__PURE__ */ checked(
  'registerGraphOps(converter)',
  (converter: Converter): void => {
    if (typeof converter?.registerOp !== 'function') {
      throw new Error('registerGraphOps: pass @tensorflow/tfjs-converter or @tensorflow/tfjs.');
    }
    for (const [op, execute] of FAMILIES.flatMap((family) => Object.entries(family()))) {
      converter.registerOp(op, (node) => tidy(() => execute(node, op)));
    }
  },
);
