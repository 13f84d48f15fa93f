#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// The float dtype in which to filter `x`. Integers give float32 results, but large ones would lose
/// their differences if they were rounded to that first. It reads the values of int32, so an op
/// that asks this of an int32 symbol is an opaque step.
DType losslessOf(const Tensor& x);

/// The float or complex dtype with the precision of `dtype`. It is complex if that or `like` is.
DType inKindOf(DType dtype, DType like);

}  // namespace argand::ops
