#pragma once

#include "compute/window.h"

/// A convolution's gradients are matrix products of which one operand is padded with zeros. Padding
/// must add no terms, but zero times a value that is not finite is NaN. So these functions
/// recompute each NaN of a gradient from only the terms that belong to it.
namespace argand::compute {

void repairInputGradient(const Window& window, Index outputChannels, const float* dy,
                         const float* filter, float* dx);

void repairFilterGradient(const Window& window, Index outputChannels, const float* in,
                          const float* dy, float* dw);

}  // namespace argand::compute
