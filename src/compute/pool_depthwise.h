#pragma once

#include <cstdint>

#include "compute/epilogue.h"
#include "compute/window.h"

/// Pooling, depthwise convolution and morphological dilation of float32, channels last. They share
/// one engine, because each makes an output channel from a window of the same input channel.
namespace argand::compute {

/// The maxima ignore NaN.
enum class WindowOp : std::uint8_t {
  Depthwise,  // the sum of input times weight
  Sum,
  Max,
  Dilation,  // the maximum of input plus weight
};

/// Writes every output pixel, of which there is at least one. Taps on the padding contribute
/// nothing. `weights` is [filter taps, channels], or null for Sum and Max. Only Depthwise takes an
/// epilogue, and that has no residual.
void poolOrDepthwise(WindowOp kind, const Window& window, const float* in, const float* weights,
                     const Epilogue& epilogue, float* out);

/// Writes how many inputs lie in the window of each output pixel of one image, but at least one.
void countTapsInside(const Window& window, float* counts);

}  // namespace argand::compute
