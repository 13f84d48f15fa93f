#pragma once

#include <cstdint>

#include "simd/complex.h"

namespace argand::simd {
namespace detail {

inline volatile Int32s neverRead;

template <class V>
ARGAND_INLINE void use(V value) {
  neverRead = bitCast<Int32s>(value);
}

template <class V>
ARGAND_INLINE void use(Complex<V> value) {
  use(value.re);
  use(value.im);
}

}  // namespace detail

/// Makes V8 compute `values` here, before any later load. Left alone, it does all the loads of a
/// basic block first, and spills what does not fit its fifteen registers.
///
/// This ends the block with a branch that uses the values and is never taken: `cursor` points to
/// data, which never lies in the first kilobyte. So that the C++ compiler keeps each branch,
/// `cursor` must change in the loop, and `id`, from 0 to 30, must differ among those in one loop.
/// List every value that is still needed, or older versions of V8 will compute it later after all.
template <class... Values>
ARGAND_INLINE void scheduleHere([[maybe_unused]] const void* cursor, [[maybe_unused]] int id,
                                [[maybe_unused]] Values... values) {
#ifdef __wasm__
  if (reinterpret_cast<std::uintptr_t>(cursor) == 32U * (id + 1U)) [[unlikely]] {
    (detail::use(values), ...);
    __builtin_trap();
  }
#endif
}

/// Loads from each cache line of a range, in order. WebAssembly has no prefetch instruction, but
/// the processor's own prefetcher follows this pattern, and may not follow that of the loop to
/// come.
template <class T>
ARGAND_INLINE void prefetch(const T* first, Index count) {
  constexpr Index kLine = 64 / sizeof(T);
  for (const volatile T* line = first; count >= 4 * kLine; count -= 4 * kLine, line += 4 * kLine) {
    unrolled<4>([&](int i) { [[maybe_unused]] const T value = line[i * kLine]; });
  }
}

}  // namespace argand::simd
