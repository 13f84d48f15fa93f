#pragma once

#include "simd/vec.h"

/// Rearrangements of vectors with two or four lanes.
namespace argand::simd {

template <class V>
ARGAND_INLINE V reversed(V x) {
  if constexpr (kLanesOf<V> == 4) {
    return __builtin_shufflevector(x, x, 3, 2, 1, 0);
  } else {
    return __builtin_shufflevector(x, x, 1, 0);
  }
}

/// Byte i of the result is byte `lanes[i]` of `bytes`, or 0 if there is no such byte.
ARGAND_INLINE Vec<std::uint8_t> pickBytes(Vec<std::uint8_t> bytes, Vec<std::uint8_t> lanes) {
#ifdef __wasm_simd128__
  return bitCast<Vec<std::uint8_t>>(
      wasm_i8x16_swizzle(bitCast<v128_t>(bytes), bitCast<v128_t>(lanes)));
#else
  Vec<std::uint8_t> picked{};
  for (int i = 0; i < 16; ++i) picked[i] = lanes[i] < 16 ? bytes[lanes[i]] : 0;
  return picked;
#endif
}

/// a0 a1 a2 a3, b0 b1 b2 b3 become a0 b0 a1 b1, a2 b2 a3 b3.
template <class V>
ARGAND_INLINE void interleave(V& a, V& b) {
  const V first = a;
  if constexpr (kLanesOf<V> == 4) {
    a = __builtin_shufflevector(first, b, 0, 4, 1, 5);
    b = __builtin_shufflevector(first, b, 2, 6, 3, 7);
  } else {
    a = __builtin_shufflevector(first, b, 0, 2);
    b = __builtin_shufflevector(first, b, 1, 3);
  }
}

/// The inverse of interleave.
template <class V>
ARGAND_INLINE void deinterleave(V& a, V& b) {
  if constexpr (kLanesOf<V> == 4) {
    const V first = a;
    a = __builtin_shufflevector(first, b, 0, 2, 4, 6);
    b = __builtin_shufflevector(first, b, 1, 3, 5, 7);
  } else {
    interleave(a, b);
  }
}

/// Transposes the square matrix whose rows are the next kLanesOf<V> vectors.
template <class V>
ARGAND_INLINE void transpose(V* rows) {
  if constexpr (kLanesOf<V> == 4) {
    interleave(rows[0], rows[2]);
    interleave(rows[1], rows[3]);
    interleave(rows[0], rows[1]);
    interleave(rows[2], rows[3]);
  } else {
    interleave(rows[0], rows[1]);
  }
}

}  // namespace argand::simd
