#include "compute/finite.h"

#include <cmath>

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

}  // namespace argand::compute
