#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// Adds whole turns to real phases, so that neighbours along the axis differ by at most pi.
/// Integers give float32.
Tensor unwrap(const Tensor& x, Axis axis);

}  // namespace argand::ops
