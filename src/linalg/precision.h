#pragma once

#include <limits>

#include "linalg/matrices.h"

namespace argand::linalg {

/// What a gradient may lose to rounding before it is refused.
struct Precision {
  double epsilon;
  /// The largest relative error that rounding may cause in a term.
  double tolerance;
};

inline constexpr Precision kSingle{std::numeric_limits<float>::epsilon(), 0.02};
inline constexpr Precision kDouble{std::numeric_limits<double>::epsilon(), 1e-6};

inline Precision precisionOf(const Matrices& x) { return isDouble(x.dtype()) ? kDouble : kSingle; }

}  // namespace argand::linalg
