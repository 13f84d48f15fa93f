#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "core/shape.h"

namespace argand::compute {

/// Max and Min give NaN if there is one. Only they take bool, where they mean any and all.
enum class Reduction : std::uint8_t { Sum, Product, Max, Min };

/// Reduces a plane of [outer, length, inner] to [outer, inner], pairwise, so that the error of a
/// sum grows with the logarithm of its length.
void reduce(Reduction kind, DType dtype, const AxisView& view, const void* in, void* out);

}  // namespace argand::compute
