import { type Rank, type Tensor, tidy } from '@tensorflow/tfjs-core';
import type { AxisOptions } from '../api/arrays.js';
import { imag, neg, real } from '../api/math.js';
import { type Operand, withTensors } from '../api/operands.js';
import { irfft, rfft } from '../api/spectral.js';
import { cast, complex } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { isComplex, isInteger, precisionOf } from '../dtypes.js';
import { lengthOf } from '../kernels/movement.js';
import { alongAxis } from './along_axis.js';

function analytic(signal: Tensor): Tensor {
  if (isComplex(signal.dtype))
    throw new Error(`hilbert: needs a real signal, not dtype ${signal.dtype}.`);
  if (!(lengthOf(signal) > 0))
    throw new Error(`hilbert: the signal has no samples: its shape is [${signal.shape}].`);
  // Multiplies by -i. That makes the bins at 0 and at Nyquist imaginary, and irfft ignores
  // those.
  const turned = tidy(() => {
    // Integers go through float64, because float32 would round large ones.
    const bins = rfft(isInteger(signal.dtype) ? cast(signal, 'float64') : signal);
    return complex(imag(bins), neg(real(bins)));
  });
  const quadrature = irfft(turned, { n: lengthOf(signal) });
  return complex(signal, cast(quadrature, precisionOf(signal.dtype)));
}

/** The analytic signal: its real part is `x`, and it has no negative frequencies. */
export const hilbert = /* @__PURE__ */ checked(
  'hilbert(x, {axis})',
  <R extends Rank = Rank>(x: Operand<R>, { axis }: AxisOptions = {}): Tensor<R> =>
    withTensors('hilbert', [x], ([signal]) =>
      alongAxis('hilbert', axis, [signal], analytic),
    ) as Tensor<R>,
);
