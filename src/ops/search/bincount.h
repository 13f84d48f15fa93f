#pragma once

#include "core/tensor.h"

/// The total weight of each integer below `size`, in the dtype of `weights`. If there are no
/// weights, each is one.
namespace argand::ops {

/// Counts all of `x` together. Refuses a negative value.
Tensor bincount(const Tensor& x, const Tensor& weights, Int size);

/// Counts each row of a matrix separately. If `binary`, a bin is 1 if its integer occurs at all.
Tensor denseBincount(const Tensor& x, const Tensor& weights, Int size, bool binary);

}  // namespace argand::ops
