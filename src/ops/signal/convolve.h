#pragma once

#include <string>
#include <string_view>

#include "core/tensor.h"

namespace argand::ops {

/// numpy.convolve along each of the last `dims` axes, by default one. The axes before broadcast.
///
/// `mode` is "full", "same" or "valid". A `range` takes its place: for each axis, the first output
/// of the full convolution to keep, and how many.
///
/// `method` is "direct", "fft" or "auto". That, the default, takes the faster but gives what
/// "direct" would up to rounding: each output's error is small beside its own terms, and a NaN or
/// infinity stays local. Whole numbers give exact sums wherever the result's dtype holds them. Two
/// integer operands give float32, and are refused if it does not.
Tensor convolve(const Tensor& x, const Tensor& kernel, std::string_view mode,
                const std::optional<std::string>& method, std::optional<Int> dims,
                const std::optional<Ints>& range);

}  // namespace argand::ops
