#pragma once

#include "core/tensor.h"

/// Recursive filters along the last axis, with SciPy's meaning. They compute in double, and their
/// results have the precision of `x`. `backward` and `transposed` are as in compute::Cascade.
namespace argand::ops {

/// Gives the result, and with a `state` of [sections, ..., 2] also the final one, in its precision.
Tensors sosfilt(const Tensor& sos, const Tensor& x, const OptionalTensor& state, bool backward,
                bool transposed);

/// The same for a `state` of [..., order], where the longer of `b` and `a` has `order + 1` values.
Tensors lfilter(const Tensor& b, const Tensor& a, const Tensor& x, const OptionalTensor& state,
                bool backward, bool transposed);

}  // namespace argand::ops
