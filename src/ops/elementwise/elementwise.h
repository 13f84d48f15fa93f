#pragma once

#include <span>
#include <variant>

#include "compute/elementwise.h"
#include "core/tensor.h"

namespace argand::ops {

/// A number takes the dtype that the tensors beside it promote to.
using TensorOrNumber = std::variant<Tensor, double>;

/// Broadcasts the operands, promotes them to one dtype, and applies the functor. Where that has no
/// loop for bool or int32, they are widened until it has one, as far as float32.
Tensor mapElements(const compute::Elementwise& functor, std::span<const TensorOrNumber> operands);

}  // namespace argand::ops
