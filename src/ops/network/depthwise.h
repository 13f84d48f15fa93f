#pragma once

#include "ops/network/fusion.h"
#include "ops/network/window.h"

/// Filters that keep the channels apart.
namespace argand::ops {

/// Filters each channel on its own, in float32. The filter is [spatial..., channels, multiplier].
Tensor depthwise(const Tensor& x, const Tensor& filter, const WindowOptions& options,
                 const Fusion& fusion);

/// The gradient of the input of a depthwise convolution or, without a second input for the weights,
/// of a window's sum. The first input is `dy`. All are float32 with channels last.
Tensor spreadOverWindows(Inputs inputs, const compute::Window& window);

/// The gradients of `depthwise` with respect to the input and the filter, given that of the output.
Tensor depthwiseInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                              const WindowOptions& options);
Tensor depthwiseFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                               const WindowOptions& options);

}  // namespace argand::ops
