#pragma once

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// Writes the softmax of each of `rows` rows of `length` values. `dtype` is float32 or float64. A
/// NaN makes its whole row NaN.
void softmaxRows(DType dtype, Index rows, Index length, const void* in, void* out);

}  // namespace argand::compute
