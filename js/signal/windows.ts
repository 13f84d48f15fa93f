import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { runKernel } from '../api/operands.js';
import { requireWhole } from '../api/options.js';
import type { TensorOf } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { type DType, isComplex } from '../dtypes.js';
import { run } from '../tfjs/engine.js';

export type WindowName =
  'boxcar' | 'hann' | 'hamming' | 'blackman' | 'blackmanharris' | 'bartlett' | 'flattop';

/** What a `window` option takes: a name, or the values. */
export type Window = WindowName | Tensor | ArrayLike<number>;

export interface WindowOptions<D extends DType = DType> {
  /** Periodic windows suit spectral analysis, and symmetric ones filter design. */
  periodic?: boolean;
  /** The shape of Kaiser's window, which needs it. */
  beta?: number;
  dtype?: D;
}

export const getWindow = /* @__PURE__ */ checked(
  'getWindow(name, length, {periodic, beta, dtype})',
  <D extends DType = 'float32'>(
    name: WindowName | 'kaiser',
    length: number,
    { periodic = true, beta, dtype }: WindowOptions<D> = {},
  ): TensorOf<D, Rank.R1> => {
    requireWhole('getWindow', 'length', length, 0);
    const attrs = { window: name, frameLength: length, symmetric: !periodic, beta, dtype };
    return runKernel('getWindow', 'FrameWindow', {}, attrs) as TensorOf<D, Rank.R1>;
  },
);

/** A named window in this dtype, or a given one, checked. */
export function windowValues(
  caller: string,
  window: string | Tensor,
  length: number,
  dtype: DType,
  symmetric = false,
): Tensor {
  if (typeof window === 'string')
    return run('FrameWindow', {}, { window, frameLength: length, dtype, symmetric });
  if (window.rank === 1 && window.size === length && !isComplex(window.dtype)) return window;
  throw new Error(
    `${caller}: the window must be ${length} real values, not ${window.dtype} of shape [${window.shape}].`,
  );
}
