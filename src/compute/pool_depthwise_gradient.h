#pragma once

#include <cstdint>

#include "compute/window.h"

/// The gradients of pooling and depthwise convolution.
namespace argand::compute {

/// The number of weights in a depthwise filter.
inline Int weightCountOf(const Window& window) {
  return Int{window.depth().filter} * window.height().filter * window.width().filter *
         window.channels;
}

/// Writes the gradient of the input, by spreading each value of `dy` over its window. The values
/// are multiplied by the weights unless those are null. `scratch` has room for the weights.
void inputGradient(const Window& window, const float* dy, const float* weights, float* dx,
                   float* scratch);

/// Writes, for each tap, the sum of `dy` times the input that the tap lies on. `sums` is scratch
/// with a value for each weight.
void filterGradient(const Window& window, const float* dy, const float* in, float* dw,
                    double* sums);

/// Finds the first maximum in each window, of input plus weight unless `weights` is null. Writes
/// its flat index in the input and, with weights, in the filter. A window that is all padding gets
/// -1.
void locateMaxima(const Window& window, const float* in, const float* weights,
                  std::int32_t* inputAt, std::int32_t* weightAt);

}  // namespace argand::compute
