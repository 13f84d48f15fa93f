#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "core/types.h"

/// Stable sorts of rows of int32, float32 or float64 that are not empty. NaN is the largest value.
namespace argand::compute {

void sortRows(DType dtype, Index rows, Index length, const void* in, void* out);

enum class Direction : std::uint8_t { Ascending, Descending };

/// The positions of the `k` values that would come first in each row, for 0 < k <= length.
void leadingPositions(DType dtype, Direction direction, Index rows, Index length, Index k,
                      const void* in, std::int32_t* out);

}  // namespace argand::compute
