#pragma once

#include <string_view>

#include "core/tensor.h"

namespace argand::ops {

/// numpy.convolve along the last axis, directly or by FFT, whichever costs less. `mode` is "full",
/// "same" or "valid".
Tensor convolve(const Tensor& x, const Tensor& kernel, std::string_view mode);

}  // namespace argand::ops
