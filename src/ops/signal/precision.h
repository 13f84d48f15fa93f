#pragma once

#include <functional>

#include "core/tensor.h"

namespace argand::ops {

/// The float dtype in which to filter `x`. Integers give float32 results, but large ones would lose
/// their differences if they were rounded to that first. An int32 symbol counts as large.
DType losslessOf(const Tensor& x);

/// Calls `op` on the operands, widened to the precision that is lossless for all of them. For int32
/// symbols that is chosen at each replay, so the dtype of `op`'s result must not depend on it.
Tensor inLosslessPrecision(const Tensors& operands,
                           const std::function<Tensor(const Tensors&)>& op);

/// The float or complex dtype with the precision of `dtype`. It is complex if that or `like` is.
DType inKindOf(DType dtype, DType like);

}  // namespace argand::ops
