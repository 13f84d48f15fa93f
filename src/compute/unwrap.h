#pragma once

#include "core/dtype.h"
#include "core/shape.h"

namespace argand::compute {

/// numpy.unwrap along the middle of [outer, length, inner], for float32, float64 or int32 phases.
/// The result for int32 phases is float32.
void unwrap(DType dtype, const AxisView& view, const void* phases, void* out);

}  // namespace argand::compute
