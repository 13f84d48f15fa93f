#pragma once

#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/shape.h"

namespace argand::compute {

/// Max and Min give NaN if there is one. Only they take bool, where they mean any and all.
enum class Reduction : std::uint8_t { Sum, Product, Max, Min };

/// Reduces a plane of [outer, length, inner] to [outer, inner], pairwise, so that the error of a
/// sum grows with the logarithm of its length.
void reduce(Reduction kind, DType dtype, const AxisView& view, const void* in, void* out);

/// Row i of `from` is added to row `places[i]` of `to`. A negative place is skipped.
void addRows(DType dtype, Index rowLength, std::span<const std::int32_t> places, void* to,
             const void* from);

/// The softmax of each row, for float32 or float64.
void softmaxRows(DType dtype, Index rows, Index length, const void* in, void* out);

}  // namespace argand::compute
