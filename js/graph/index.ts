// TensorFlow's graph ops that tfjs-converter lacks, or for which it gives another value.

import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { isRegistered, type ModelClass, rewriteOnLoad } from '../tfjs/graph_models.js';
import { audioOps } from './audio.js';
import { castOps } from './casts.js';
import { convolutionOps } from './convolution.js';
import { creationOps } from './creation.js';
import { dtypeOps } from './dtypes.js';
import { elementwiseOps } from './elementwise.js';
import { matrixOps } from './matrices.js';
import { movementOps } from './movement.js';
import type { GraphNode } from './node.js';
import { normalizationOps } from './normalization.js';
import { withNumberedOutputs } from './output_names.js';
import { poolingOps } from './pooling.js';
import { withTrueDtypes } from './precision.js';
import { randomOps } from './random.js';
import { spectralOps } from './spectral.js';
import { stringOps } from './strings.js';
import { suppressionOps } from './suppression.js';
import { type GraphDef, mapBodies } from './topology.js';

export type { GraphNode };

type Executor = (node: GraphNode) => Tensor | Tensor[] | Promise<Tensor[]>;

/** `@tensorflow/tfjs-converter` or `@tensorflow/tfjs`. */
export interface Converter {
  registerOp(name: string, execute: Executor): void;
  GraphModel: ModelClass;
}

const FAMILIES = [
  audioOps,
  castOps,
  convolutionOps,
  creationOps,
  dtypeOps,
  elementwiseOps,
  matrixOps,
  movementOps,
  normalizationOps,
  poolingOps,
  randomOps,
  spectralOps,
  stringOps,
];

function allOps(): Map<string, Executor> {
  // These may give a promise, which `tidy` does not allow.
  const ops = new Map<string, Executor>(Object.entries(suppressionOps()));
  for (const [op, execute] of FAMILIES.flatMap((family) => Object.entries(family())))
    ops.set(op, (node) => tidy(() => execute(node, op)));
  return ops;
}

/**
 * Adds missing graph ops and corrects wrong ones, for the models that are loaded afterwards. An op
 * that has been given to `registerOp` already is left as it is. The backend may start later.
 */
export const registerGraphOps = /* @__PURE__ */ checked(
  'registerGraphOps(converter)',
  (converter: Converter): void => {
    if (typeof converter?.registerOp !== 'function' || typeof converter.GraphModel !== 'function') {
      throw new Error('registerGraphOps: pass @tensorflow/tfjs-converter or @tensorflow/tfjs.');
    }
    const { GraphModel } = converter;
    const ops = allOps();
    for (const [op, execute] of ops)
      if (!isRegistered(GraphModel, op)) converter.registerOp(op, execute);

    const isUsersOp = (op: string) => !ops.has(op) && isRegistered(GraphModel, op);
    rewriteOnLoad<GraphDef>(GraphModel, (graph) =>
      mapBodies(graph, (body) => withTrueDtypes(withNumberedOutputs(body), isUsersOp)),
    );
  },
);
