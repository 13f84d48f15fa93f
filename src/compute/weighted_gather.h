#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "core/shape.h"

namespace argand::compute {

/// Two tables of shape [count, width]. The weights have the dtype of the values.
struct Taps {
  Index count, width;
  const std::int32_t* indices;
  const void* weights;
};

/// Slice i of `to`, along the middle of `view`, is the sum of the slices of `from` at row i of the
/// indices, each times its weight. Taps of weight 0 are skipped. The caller has checked the
/// indices.
void weightedGather(DType dtype, const AxisView& view, const Taps& taps, void* to,
                    const void* from);

}  // namespace argand::compute
