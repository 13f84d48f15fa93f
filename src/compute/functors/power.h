#pragma once

#include "compute/elementwise_loop.h"
#include "simd/complex_math.h"

/// Powers by the usual constant exponents. Each gives pow's special values and is as accurate.
namespace argand::compute {

struct PowerOfHalf {
  template <simd::FloatVec V>
  V operator()(V x) const {
    const V infinity = simd::constantOf<V, std::numeric_limits<double>::infinity()>();
    // Adding 0 turns -0 into 0.
    return simd::sqrt(x == -infinity ? infinity : x + V{});
  }
};

/// x to the power `Halves / 2`. Its steps are in double, so that only the last one rounds.
template <int Halves>
struct PowerByHalves {
  template <std::same_as<simd::Floats> V>
  V operator()(V x) const {
    constexpr int kHalves = Halves < 0 ? -Halves : Halves;
    const auto power = [](simd::Doubles base) {
      simd::Doubles product = simd::wideConstant<1.0>;
      simd::unrolled<kHalves / 2>([&](int i) { product = i == 0 ? base : product * base; });
      if constexpr (kHalves % 2 == 1) product = simd::abs(product) * PowerOfHalf{}(base);
      return Halves < 0 ? simd::wideConstant<1.0> / product : product;
    };
    return simd::inDouble(power, x);
  }
};

}  // namespace argand::compute
