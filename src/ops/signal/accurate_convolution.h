#pragma once

#include "ops/signal/convolution.h"

namespace argand::ops {

/// By FFT where that is faster, but each output's error is small beside its own sum of
/// |sample| |tap|, as that of a direct sum is. A NaN or infinity reaches only the outputs that it
/// touches. If a bool tensor says which outputs are `wanted`, the others may have any value.
Tensor convolveAccurately(const Convolution& problem, const OptionalTensor& wanted = {});

}  // namespace argand::ops
