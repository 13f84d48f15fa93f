#pragma once

#include <string_view>

#include "core/tensor.h"

/// Ops that find values by comparing them.
namespace argand::ops {

/// The distinct slices along `axis` in order of appearance, and each slice's index among them.
/// NaN equals NaN, as tfjs specifies.
Tensors unique(const Tensor& x, std::optional<Int> axis);

/// Where each value would go in its row of `sorted`, on the "left" or "right" of its equals.
Tensor searchSorted(const Tensor& sorted, const Tensor& values, std::string_view side);

}  // namespace argand::ops
