#pragma once

#include "ops/signal/convolution.h"

namespace argand::ops {

/// By FFT, but each output's error is small beside its own sum of |sample| |tap|, as that of a
/// direct sum is. A NaN or infinity reaches only the outputs that it touches.
Tensor convolveAccurately(const Convolution& problem);

}  // namespace argand::ops
