#pragma once

#include <string>
#include <string_view>

#include "core/tensor.h"

namespace argand::ops {

/// numpy.convolve along the last axis. `mode` is "full", "same" or "valid", and `method` "direct",
/// "fft" or "auto". That, the default, takes the faster but gives what "direct" would up to
/// rounding: a NaN or infinity stays local, and whole numbers give exact sums.
Tensor convolve(const Tensor& x, const Tensor& kernel, std::string_view mode,
                const std::optional<std::string>& method);

}  // namespace argand::ops
