#pragma once

#include "simd/complex.h"
#include "simd/shuffle.h"

namespace argand::compute {

/// Complex values in two arrays.
template <class T>
struct Planes {
  T* re;
  T* im;

  Planes operator+(Index offset) const { return {re + offset, im + offset}; }
  operator Planes<const T>() const { return {re, im}; }

  /// Swapping the planes of both the input and the output makes a forward transform an inverse one.
  [[nodiscard]] Planes swapped() const { return {im, re}; }

  [[nodiscard]] ARGAND_INLINE auto load(Index at) const {
    return simd::Complex<simd::Vec<std::remove_const_t<T>>>{simd::load(re + at),
                                                            simd::load(im + at)};
  }
  template <class V>
  ARGAND_INLINE void store(Index at, simd::Complex<V> value, Index count = simd::kLanes<T>) const {
    simd::storeUpTo(re + at, value.re, count);
    simd::storeUpTo(im + at, value.im, count);
  }
};

/// One complex value in each lane. In LaneFft, each lane belongs to a different transform.
template <class T>
using Point = simd::Complex<simd::Vec<T>>;

template <class T>
ARGAND_INLINE Point<T> reversed(Point<T> z) {
  return {simd::reversed(z.re), simd::reversed(z.im)};
}

}  // namespace argand::compute
