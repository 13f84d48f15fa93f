#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// The float dtype in which to filter `x`. Integers give float32 results, but large ones would lose
/// their differences if they were rounded to that first.
DType losslessOf(const Tensor& x);

/// Inexact in the precision of `dtype`, and complex if that or `like` is.
DType inKindOf(DType dtype, DType like);

}  // namespace argand::ops
