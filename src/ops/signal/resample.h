#pragma once

#include "core/tensor.h"

/// Changes of sample rate along the last axis. The result has the precision of `x`.
namespace argand::ops {

/// Between two whole rates. The result has `length` samples, by default `ceil(n * to / from)`.
Tensor resample(const Tensor& x, Int from, Int to, std::optional<Int> length);

/// One step of resampling a signal in pieces. `x` starts at sample `position`. The results are the
/// outputs that `x` completes, and the inputs that later ones need, which the next step takes as
/// `held`. With `isLast`, the signal ends with `x`.
Tensors resamplePiece(const Tensor& x, const OptionalTensor& held, Int from, Int to, Int position,
                      bool isLast);

/// Output m is the sum over j of `taps[m * down + offset - j * up] * x[j]`. By default the offset
/// is 0 and no output is left out, as in scipy.signal.upfirdn.
Tensor upfirdn(const Tensor& taps, const Tensor& x, Int up, Int down, std::optional<Int> offset,
               std::optional<Int> length);

/// The gradient of `upfirdn` with respect to its `length` taps. Each is the sum, over all rows, of
/// the `x[j] * y[m]` whose j and m select that tap in the formula above.
Tensor upfirdnBackpropTaps(const Tensor& x, const Tensor& y, Int up, Int down,
                           std::optional<Int> offset, Int length);

}  // namespace argand::ops
