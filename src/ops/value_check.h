#pragma once

#include "ops/plan.h"

namespace argand::ops {

/// Returns `x` after `check`, which reads it as input 0 and throws for a bad value. A tensor with
/// values is checked at once. A symbol is checked at every replay, by a step whose result is a copy
/// of it, so the caller must go on with the tensor that is returned.
[[nodiscard]] Tensor withValuesChecked(const Tensor& x, std::function<void(const Memory&)> check);

/// The same for int32 values that must be in [low, end). `refuse` throws for the first that is not.
[[nodiscard]] Tensor withRangeChecked(const Tensor& x, Int low, Int end,
                                      void (*refuse)(Int value, Int end));

/// Converts between int32 and float64, always into a new buffer. Throws unless every value is a
/// whole number in [low, high] that `dtype` holds. The error calls the value `name`.
Tensor checkIntegers(const Tensor& x, DType dtype, double low, double high, std::string_view name);

/// Throws if the bool scalar `isBad` is true, and else copies it. It serves functions that are
/// composed in JavaScript, so `message` has their name in it.
Tensor refuseIf(const Tensor& isBad, std::string_view message);

}  // namespace argand::ops
