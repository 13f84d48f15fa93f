#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "core/shape.h"

/// The median of the `size` values around each one of a line of int32, float32 or float64. `size`
/// is odd, and lines are not empty. A line continues as its mirror image, which repeats the edge
/// value. NaN is the largest value, and -0 is below 0.
namespace argand::compute {

void runningMedian(DType dtype, const AxisView& view, Index size, const void* in, void* out);

/// Where in its line each of those medians is. Equal values rank in the window's order.
void runningMedianPositions(DType dtype, const AxisView& view, Index size, const void* in,
                            std::int32_t* out);

}  // namespace argand::compute
