#pragma once

#include "compute/reduce.h"
#include "ops/plan.h"

namespace argand::ops {

/// The axes to reduce. No list means all of them.
using Axes = std::optional<Ints>;

/// The primitive that reduces the middle axis of one real input.
struct Reduce {
  compute::Reduction kind;
  AxisView view;

  [[nodiscard]] Plan plan(DType dtype) const;
};

/// Each reduces `axes` away, or to length 1 if `keepDims`. Sums and products of bool are int32, and
/// the mean of integers is float32. `max` and `min` give NaN if there is one.
Tensor sum(const Tensor& x, const Axes& axes, bool keepDims);
Tensor mean(const Tensor& x, const Axes& axes, bool keepDims);
Tensor prod(const Tensor& x, const Axes& axes, bool keepDims);
Tensor max(const Tensor& x, const Axes& axes, bool keepDims);
Tensor min(const Tensor& x, const Axes& axes, bool keepDims);
Tensor all(const Tensor& x, const Axes& axes, bool keepDims);
Tensor any(const Tensor& x, const Axes& axes, bool keepDims);

/// The first position of the extreme value along an axis that is not empty. NaN is ignored.
Tensor argMax(const Tensor& x, Axis axis);
Tensor argMin(const Tensor& x, Axis axis);

/// Running totals. `exclusive` leaves out the element itself, and `reverse` starts from the end.
Tensor cumsum(const Tensor& x, Axis axis, bool exclusive, bool reverse);
Tensor cumprod(const Tensor& x, Axis axis, bool exclusive, bool reverse);

/// e^x divided by its sum along `axis`. Integers give float32.
Tensor softmax(const Tensor& logits, Int axis);

}  // namespace argand::ops
