#pragma once

#include <cstdint>

#include "compute/window.h"

/// The gradients of pooling and depthwise convolution.
namespace argand::compute {

/// Adds each value of `dy` to `dx` over its window, times the weights unless those are null.
void addInputGradient(const Window& window, const float* dy, const float* weights, float* dx);

/// Writes, for each tap, the sum of `dy` times the input that the tap lies on.
void filterGradient(const Window& window, const float* dy, const float* in, float* dw);

/// Finds the first maximum in each window, of input plus weight unless `weights` is null. Writes
/// its flat index in the input and, with weights, in the filter; -1 if the window is all padding.
void locateMaxima(const Window& window, const float* in, const float* weights,
                  std::int32_t* inputAt, std::int32_t* weightAt);

}  // namespace argand::compute
