#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// The cosine transform that compute::CosineTransform describes, along one axis. It keeps the
/// precision of `x`, and integers give float32.
Tensor dct(const Tensor& x, Int type, Axis axis, double scale, double inputEnds, double outputEnds);

}  // namespace argand::ops
