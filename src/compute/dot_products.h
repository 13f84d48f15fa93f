#pragma once

#include <array>

#include "simd/schedule.h"
#include "simd/shuffle.h"

namespace argand::compute {

/// The dot products of four rows with one vector, as they build up in registers.
template <class T>
class DotProducts {
 public:
  static constexpr int kRows = 4;
  static constexpr int kLanes = simd::kLanes<T>;
  using Vec = simd::Vec<T>;

  /// Adds `length` terms to each.
  ARGAND_INLINE void add(const std::array<const T*, kRows>& rows, const T* vector, Index length) {
    const auto addVector = [&](auto& sums, Index k) __attribute__((always_inline)) {
      const Vec factors = simd::load(vector + k);
      simd::unrolled<kRows>(
          [&](int r) { sums[r] = simd::madd(simd::load(rows[r] + k), factors, sums[r]); });
    };
    Index k = 0;
    for (; k + 2 * kLanes <= length; k += 2 * kLanes) {
      addVector(even_, k);
      simd::scheduleHere(vector + k, 0, even_[0], even_[1], even_[2], even_[3]);
      addVector(odd_, k + kLanes);
    }
    if (k + kLanes <= length) {
      addVector(even_, k);
      k += kLanes;
    }
    if (k == length) return;
    // The products are masked, not a factor: what lies past the end may be NaN.
    const auto isInside = simd::firstLanes<Vec>(length - k);
    simd::unrolled<kRows>([&](int r) {
      odd_[r] += isInside ? simd::load(rows[r] + k) * simd::load(vector + k) : Vec{};
    });
  }

  /// The products, one in each lane.
  [[nodiscard]] ARGAND_INLINE std::array<Vec, kRows / kLanes> totals() const {
    std::array<Vec, kRows> sums;
    simd::unrolled<kRows>([&](int r) { sums[r] = even_[r] + odd_[r]; });
    simd::unrolled<kRows / kLanes>([&](int v) { simd::transpose(&sums[v * kLanes]); });
    if constexpr (kLanes == kRows) {
      return {(sums[0] + sums[2]) + (sums[1] + sums[3])};
    } else {
      return {sums[0] + sums[1], sums[2] + sums[3]};
    }
  }

 private:
  std::array<Vec, kRows> even_{}, odd_{};
};

}  // namespace argand::compute
