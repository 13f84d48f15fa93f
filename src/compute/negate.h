#pragma once

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// Negates float32 or float64 values in place.
void negate(DType dtype, Index count, void* values);

}  // namespace argand::compute
