#pragma once

#include <cstdint>
#include <cstring>

#include "simd/vec.h"

/// The copy of one contiguous run, for the engines that move data.
namespace argand::compute {

// memcpy leaves WebAssembly for the engine's runtime, which pays off only for long runs.
inline constexpr std::size_t kLeastBytesForMemcpy = 1024;

/// Calls `body.operator()<T>()` with the unsigned type of 1, 4 or 8 bytes.
template <class Body>
void withElementType(int bytes, const Body& body) {
  if (bytes == 4) return body.template operator()<std::uint32_t>();
  if (bytes == 8) return body.template operator()<std::uint64_t>();
  body.template operator()<std::uint8_t>();
}

/// Writes `source(i)` at every vector of a run that has at least one; the last may overlap.
template <class T, class Source>
ARGAND_INLINE void writeVectors(T* to, Index count, const Source& source) {
  constexpr Index kStep = simd::kLanes<T>;
  Index i = 0;
  for (; i + 4 * kStep <= count; i += 4 * kStep) {
    simd::unrolled<4>([&](int k) { simd::store(to + i + k * kStep, source(i + k * kStep)); });
  }
  for (; i + kStep < count; i += kStep) simd::store(to + i, source(i));
  if (i < count) simd::store(to + count - kStep, source(count - kStep));
}

/// Copies `count` elements between runs that do not overlap.
template <class T>
ARGAND_INLINE void copyRun(T* to, const T* from, Index count) {
  if (count < simd::kLanes<T>) {
    if (count > 0) simd::storeUpTo(to, simd::load(from), count);
  } else if (count * sizeof(T) >= kLeastBytesForMemcpy) {
    std::memcpy(to, from, count * sizeof(T));
  } else {
    writeVectors(to, count, [from](Index i) { return simd::load(from + i); });
  }
}

}  // namespace argand::compute
