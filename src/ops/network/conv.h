#pragma once

#include "ops/network/fusion.h"
#include "ops/network/window.h"

/// Convolution over one to three spatial axes, with a filter of [spatial..., in, out]. As in
/// TensorFlow, an input with a multiple of `in` channels makes it a grouped convolution.
namespace argand::ops {

/// Cross-correlates `x` with the filter in float32, and then applies `fusion`.
Tensor conv(const Tensor& x, const Tensor& filter, const WindowOptions& options,
            const Fusion& fusion);

/// The gradient with respect to an input of `inputShape`, given that of the output. It is also the
/// transposed convolution of `dy`.
Tensor convInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                         const WindowOptions& options);

/// The gradient with respect to a filter of `filterShape`.
Tensor convFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                          const WindowOptions& options);

}  // namespace argand::ops
