#include "compute/finite.h"

#include <algorithm>
#include <cmath>

#include "simd/vec.h"

namespace argand::compute {

// Neither loop leaves early or branches, so that the compiler vectorises both.

template <class T>
bool hasNan(const T* values, Index count) {
  int found = 0;
  for (Index i = 0; i < count; ++i) found |= static_cast<int>(std::isnan(values[i]));
  return found != 0;
}

void copyFinite(const float* __restrict from, Index count, float* __restrict to) {
  for (Index i = 0; i < count; ++i) to[i] = std::isfinite(from[i]) ? from[i] : 0;
}

template bool hasNan(const float*, Index);
template bool hasNan(const double*, Index);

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
