#pragma once

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// Replaces each value of `rows` float32 or float64 rows by the sum of those within `radius` of it
/// in its row. Local response normalisation does this across channels.
void movingSum(DType dtype, Index rows, Index length, Index radius, const void* in, void* out);

}  // namespace argand::compute
