#include "compute/all_finite.h"

#include <algorithm>

#include "simd/vec.h"

namespace argand::compute {

bool areAllFinite(std::span<const float> values) {
  simd::Int32s isBroken{};
  for (; values.size() >= 16; values = values.subspan(16)) {
    simd::unrolled<4>(
        [&](int i) { isBroken |= simd::isNan(simd::load(&values[4 * i]) * simd::Floats{}); });
  }
  return !simd::any(isBroken) &&
         std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace argand::compute
