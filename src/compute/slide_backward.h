#pragma once

#include <cstdint>

#include "compute/window.h"

/// The other directions of `slide`. Sums go into arrays that the caller has zeroed.
namespace argand::compute {

/// Adds each output gradient, times the weights if there are any, to the inputs under its filter.
void spreadToInputs(const Window& window, const float* dy, const float* weights, float* dx);

/// Adds each output gradient times the inputs under its filter to the taps.
void spreadToWeights(const Window& window, const float* dy, const float* in, float* dw);

/// The first maximum of input plus weight, if there are weights, for each output: its index in the
/// input and, with weights, in the filter. -1 where the filter lies wholly on padding.
void locateMaxima(const Window& window, const float* in, const float* weights,
                  std::int32_t* inputAt, std::int32_t* weightAt);

}  // namespace argand::compute
