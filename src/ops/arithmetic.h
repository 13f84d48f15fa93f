#pragma once

#include "ops/elementwise.h"

/// The elementwise ops that other ops are made of, and those that need more than a table row.
namespace argand::ops {

Tensor add(const Tensor& a, const TensorOrNumber& b);
Tensor sub(const Tensor& a, const TensorOrNumber& b);
Tensor multiply(const Tensor& a, const TensorOrNumber& b);
Tensor divide(const Tensor& a, const TensorOrNumber& b);
Tensor maximum(const Tensor& a, const TensorOrNumber& b);
Tensor pow(const Tensor& base, const TensorOrNumber& exponent);
Tensor neg(const Tensor& x);

Tensor addN(const Tensors& terms);
Tensor select(const Tensor& condition, const Tensor& a, const Tensor& b);
Tensor batchNorm(const Tensor& x, const Tensor& mean, const Tensor& variance,
                 const OptionalTensor& scale, const OptionalTensor& offset,
                 std::optional<double> epsilon);

}  // namespace argand::ops
