#pragma once

#include <cmath>
#include <memory>

#include "compute/fft/real_fft.h"
#include "core/cache.h"

namespace argand::compute {

/// The cached plan of a length: a LaneFft, ComplexFft or RealFft.
template <template <class> class Plan, class T>
std::shared_ptr<const Plan<T>> planOf(Index length) {
  return planCache().obtain<Plan<T>>({0, Plan<T>::kCacheKind, {sizeof(T), length}},
                                     [&] { return Plan<T>(length); });
}

/// The rough cost of one complex transform, for deciding whether to use threads.
inline double transformCycles(Index length) { return 0.4 * length * std::log2(length + 1.0) + 100; }

}  // namespace argand::compute
