#pragma once

#include "core/tensor.h"

namespace argand::ops {

Tensor scalar(double value, DType dtype);

/// An int32 vector.
Tensor vectorOf(const Ints& values);

/// The values of an int32 tensor, which is called `name` in the error if it is not one.
Ints intsOf(const Tensor& x, std::string_view name);

Tensor fill(const Shape& shape, double value, DType dtype);
Tensor zerosLike(const Tensor& x);
Tensor onesLike(const Tensor& x);
Tensor range(double start, double stop, double step, DType dtype);
Tensor linSpace(double start, double stop, Int count);
Tensor oneHot(const Tensor& indices, Int depth, double onValue, double offValue, DType dtype);
Tensor diag(const Tensor& x);

/// The shape to which two shapes, given as int32 vectors, broadcast.
Tensor broadcastArgs(const Tensor& first, const Tensor& second);

}  // namespace argand::ops
