#pragma once

#include <cstdint>

#include "compute/epilogue.h"
#include "compute/window.h"

namespace argand::compute {

/// What is made of the inputs under a filter, channel by channel. The maxima pass over NaN.
enum class Slide : std::uint8_t {
  WeightedSum,  // depthwise convolution
  Sum,
  Max,
  WeightedMax,  // of input plus weight: morphological dilation
};

/// `weights` is [filter taps, channels], or null for the kinds that have none. The output is not
/// empty.
void slide(Slide kind, const Window& window, const float* in, const float* weights,
           const Epilogue& epilogue, float* out);

}  // namespace argand::compute
