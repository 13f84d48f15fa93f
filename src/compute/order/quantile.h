#pragma once

#include "core/dtype.h"
#include "core/shape.h"

namespace argand::compute {

/// For each line of int32, float32 or float64, the value at `q` times its last place in sorted
/// order, interpolated linearly. Lines are not empty, and one with a NaN gives NaN. The time is
/// linear for any values, and the scratch does not grow with a line.
void quantileOfLines(DType dtype, const AxisView& view, double q, const void* in, double* out);

}  // namespace argand::compute
