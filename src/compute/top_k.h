#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// The positions of the `k` largest values of each row, largest first, for 0 < k <= length and a
/// real dtype. NaN is the largest value, and of equal values the earlier comes first.
void topPositions(DType dtype, Index rows, Index length, Index k, const void* in,
                  std::int32_t* out);

}  // namespace argand::compute
