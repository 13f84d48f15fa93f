#pragma once

#include "simd/vec.h"

namespace argand::compute {

/// Linear interpolation: `from` at a fraction of 0, and `to` at 1.
template <simd::FloatVec V>
ARGAND_INLINE V lerp(V from, V to, V fraction) {
  return simd::madd(to - from, fraction, from);
}

/// Interpolates between the vectors at two addresses.
template <class T>
ARGAND_INLINE simd::Vec<T> lerpAt(const T* from, const T* to, simd::Vec<T> fraction) {
  return lerp(simd::load(from), simd::load(to), fraction);
}

}  // namespace argand::compute
