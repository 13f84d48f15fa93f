// SciPy's cosine transforms.

import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { axisOf } from '../api/axes.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireOneOf, requireWhole } from '../api/options.js';
import type { Norm } from '../api/spectral.js';
import { checked } from '../arguments.js';
import { type DctAttrs, TRANSPOSED_DCT } from '../kernels/attributes.js';
import { padAxis, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';

export interface DctOptions {
  /** 2 by default. */
  type?: DctAttrs['type'];
  /** Crops or zero-pads the axis. */
  n?: number;
  axis?: number;
  norm?: Norm;
}

function cosineTransform(name: string, isInverse: boolean) {
  return checked(
    `${name}(x, {type, n, axis, norm})`,
    <R extends Rank = Rank>(
      x: Operand<R>,
      { type = 2, n, axis = -1, norm: given }: DctOptions = {},
    ): Tensor<R> => {
      const norm = given ?? 'backward';
      requireOneOf(name, 'type', type, [1, 2, 3, 4]);
      requireOneOf(name, 'norm', norm, ['backward', 'ortho', 'forward']);
      return withTensors(name, [x], ([values]) => {
        const along = axisOf(name, values, axis);
        const length = n ?? values.shape[along];
        requireWhole(name, `the length for type ${type}`, length, type === 1 ? 2 : 1);
        const period = 2 * (type === 1 ? length - 1 : length);
        const isScaled = (norm === 'forward') !== isInverse;
        const scale = norm === 'ortho' ? period ** -0.5 : isScaled ? 1 / period : 1;

        // An input on an axis of symmetry counts once where the others count twice. An orthogonal
        // transform shares that factor evenly between the inputs and the outputs there.
        const share = norm === 'ortho' ? Math.SQRT1_2 : 1;
        const attrs: DctAttrs = {
          type: isInverse ? TRANSPOSED_DCT[type] : type,
          axis: along,
          scale: 2 * scale,
          inputEnds: 0.5 / share,
          outputEnds: share,
        };
        const kept = Math.min(length, values.shape[along]);
        const resized = padAxis(sliceAxis(values, along, 0, kept), along, 0, length - kept);
        return run<Tensor<R>>('DCT', { x: resized }, attrs);
      });
    },
  );
}

export const dct = /* @__PURE__ */ cosineTransform('dct', false);
export const idct = /* @__PURE__ */ cosineTransform('idct', true);
