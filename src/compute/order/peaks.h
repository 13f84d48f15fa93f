#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// What a peak must have at least. They apply in this order.
struct PeakConditions {
  std::optional<double> height, distance, prominence;
};

/// The positions of the local maxima among int32, float32 or float64 values, as SciPy's
/// `find_peaks` defines them. The time is linear for any values.
std::vector<std::int32_t> findPeaks(DType dtype, Index length, const void* in,
                                    const PeakConditions& least);

}  // namespace argand::compute
