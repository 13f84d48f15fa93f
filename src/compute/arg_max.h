#pragma once

#include <cstdint>

#include "compute/reduce.h"

namespace argand::compute {

/// Writes the position of the first Max or Min along the middle axis of [outer, length, inner].
/// NaN is ignored, and a line of nothing else gives 0.
void argExtreme(Reduction kind, DType dtype, const AxisView& view, const void* in,
                std::int32_t* out);

}  // namespace argand::compute
