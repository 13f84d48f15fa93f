#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// None means all.
using Axes = std::optional<Ints>;

Tensor sum(const Tensor& x, const Axes& axes, bool keepDims);
Tensor mean(const Tensor& x, const Axes& axes, bool keepDims);
Tensor prod(const Tensor& x, const Axes& axes, bool keepDims);
Tensor max(const Tensor& x, const Axes& axes, bool keepDims);
Tensor min(const Tensor& x, const Axes& axes, bool keepDims);
Tensor all(const Tensor& x, const Axes& axes, bool keepDims);
Tensor any(const Tensor& x, const Axes& axes, bool keepDims);

/// The first position of the extreme value. NaN is passed over.
Tensor argMax(const Tensor& x, Int axis);
Tensor argMin(const Tensor& x, Int axis);

Tensor cumsum(const Tensor& x, Int axis, bool exclusive, bool reverse);
Tensor cumprod(const Tensor& x, Int axis, bool exclusive, bool reverse);

Tensor softmax(const Tensor& logits, Int axis);

}  // namespace argand::ops
