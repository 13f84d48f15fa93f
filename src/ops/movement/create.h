#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// A tensor of rank 0. For String, the only value is 0, the empty string.
Tensor scalar(double value, DType dtype);

/// An int32 vector.
Tensor vectorOf(const Ints& values);

/// A float64 vector.
Tensor doublesOf(const Reals& values);

/// The values of an int32 tensor, which is called `name` in the error if it is not one.
Ints intsOf(const Tensor& x, const char* name);

/// Tensors of one value.
Tensor fill(const Shape& shape, double value, DType dtype);
Tensor zerosLike(const Tensor& x);
Tensor onesLike(const Tensor& x);

/// From `start` up to but not including `stop`. A step of 1 counts down if `stop` is less.
Tensor range(double start, double stop, double step, DType dtype);

/// `count` evenly spaced float values, both ends included.
Tensor linSpace(double start, double stop, Int count, DType dtype);

/// Adds a last axis of `depth`, with `onValue` at each index that is in range.
Tensor oneHot(const Tensor& indices, Int depth, double onValue, double offValue, DType dtype);

/// A tensor of twice the rank, with `x` on its diagonal and zeros elsewhere.
Tensor diag(const Tensor& x);

/// The shape to which two shapes, given as int32 vectors, broadcast.
Tensor broadcastArgs(const Tensor& first, const Tensor& second);

}  // namespace argand::ops
