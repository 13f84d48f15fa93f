#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace argand::testing {

/// The distance between neighbouring values of T at a magnitude.
template <class T, class Wide>
Wide spacingAt(Wide magnitude) {
  using Limits = std::numeric_limits<T>;
  const int exponent = std::ilogb(std::max<Wide>(magnitude, Limits::min()));
  return std::ldexp(Wide{1}, exponent + 1 - Limits::digits);
}

/// Zeros, infinities, NaN, the ends of the range, and values at which a function changes its
/// method.
template <class T>
std::vector<T> specialValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T value : std::initializer_list<T>{0,
                                                Limits::denorm_min(),
                                                Limits::min(),
                                                1e-20,
                                                0.5,
                                                1 - Limits::epsilon() / 2,
                                                1,
                                                1 + Limits::epsilon(),
                                                1.5707963267948966,
                                                2,
                                                3,
                                                4,
                                                10,
                                                40,
                                                86,
                                                87,
                                                88.5,
                                                89,
                                                104,
                                                65536,
                                                1e18,
                                                Limits::max(),
                                                Limits::infinity()}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

}  // namespace argand::testing
