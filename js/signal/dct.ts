// SciPy's cosine transforms. Each is the real part of a Fourier transform of twice the length.

import { type Rank, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { axisOf } from '../api/axes.js';
import { arange } from '../api/create.js';
import { equal, where } from '../api/logic.js';
import { imag, mul, polar, real } from '../api/math.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireOneOf, requireWhole } from '../api/options.js';
import { fft, irfft, type Norm, rfft } from '../api/spectral.js';
import { cast, complex } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { isComplex, isDouble, precisionOf } from '../dtypes.js';
import { lengthOf, padAxis, sliceAxis, transpose } from '../kernels/movement.js';

type DctType = 1 | 2 | 3 | 4;

export interface DctOptions {
  /** 2 by default. */
  type?: DctType;
  /** Crops or zero-pads the axis. */
  n?: number;
  axis?: number;
  norm?: Norm;
}

/**
 * The transform of real rows, times `scale`. The first value of the input or output counts once where
 * the others count twice, and for type 1 so does the last. `isOrthogonal` splits that factor evenly.
 */
function transformRows(x: Tensor, type: DctType, scale: number, isOrthogonal: boolean): Tensor {
  const n = lengthOf(x);
  const k = arange(0, n, 1, 'float64');
  const weights = (usual: number, atEnds: number) =>
    where(
      type === 1 ? equal(mul(k, k.sub(n - 1)), 0) : equal(k, 0),
      cast(atEnds, 'float64'),
      usual,
    );
  const realFactors = (usual: number, atEnds: number) =>
    cast(weights(usual, atEnds), precisionOf(x.dtype));
  /** `magnitudes * exp(i pi steps / 2n)`, rounded once. */
  const twiddles = (magnitudes: Operand, steps: Tensor) =>
    cast(
      polar(magnitudes, mul(steps, Math.PI / (2 * n))),
      isDouble(x.dtype) ? 'complex128' : 'complex64',
    );
  const firstOf = (bins: Tensor) => sliceAxis(bins, -1, 0, n);
  const split = isOrthogonal ? Math.SQRT2 : 1;

  switch (type) {
    case 1: {
      const bins = rfft(mul(x, realFactors(2, split)), { n: 2 * (n - 1) });
      return mul(real(bins), realFactors(scale, scale / split));
    }
    case 2: {
      const factors = twiddles(weights(2 * scale, (2 * scale) / split), k.neg());
      return real(mul(firstOf(rfft(x, { n: 2 * n })), factors));
    }
    case 3: {
      const bins = mul(x, twiddles(weights(scale, scale * split), k));
      return firstOf(irfft(bins, { n: 2 * n, norm: 'forward' }));
    }
    case 4: {
      const bins = firstOf(fft(mul(x, twiddles(1, k.neg())), { n: 2 * n }));
      return real(mul(bins, twiddles(2 * scale, k.add(0.5).neg())));
    }
  }
}

const INVERSE_TYPE = { 1: 1, 2: 3, 3: 2, 4: 4 } as const;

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
        const [along, last] = [axisOf(name, values, axis), values.rank - 1];
        const length = n ?? values.shape[along];
        requireWhole(name, `the length for type ${type}`, length, type === 1 ? 2 : 1);
        const period = 2 * (type === 1 ? length - 1 : length);
        const isScaled = (norm === 'forward') !== isInverse;
        const scale = norm === 'ortho' ? period ** -0.5 : isScaled ? 1 / period : 1;

        const swap = [...values.shape.keys()].with(along, last).with(last, along);
        const kept = Math.min(length, values.shape[along]);
        const rows = padAxis(sliceAxis(transpose(values, swap), -1, 0, kept), -1, 0, length - kept);
        const transform = (part: Tensor) =>
          tidy(() =>
            transformRows(part, isInverse ? INVERSE_TYPE[type] : type, scale, norm === 'ortho'),
          );
        const result = isComplex(rows.dtype)
          ? complex(transform(real(rows)), transform(imag(rows)))
          : transform(rows);
        return transpose(result, swap) as Tensor<R>;
      });
    },
  );
}

export const dct = /* @__PURE__ */ cosineTransform('dct', false);
export const idct = /* @__PURE__ */ cosineTransform('idct', true);
