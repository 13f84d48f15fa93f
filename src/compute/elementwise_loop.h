#pragma once

#include "compute/elementwise.h"
#include "simd/complex.h"

/// Makes an Elementwise from a functor: a stateless callable on one to four vectors of one type.
/// The types it accepts are the dtypes it supports, and the type it returns is its result's dtype.
namespace argand::compute {

/// A functor's way to return a comparison as bool elements.
template <class Mask>
struct Truth {
  Mask mask;
};
template <class Mask>
Truth(Mask) -> Truth<Mask>;

/// A base for functors of a few instructions, whose float loops are worth unrolling.
struct Cheap {};

/// A base for functors that can take strings' numbers for the strings.
struct ComparesStrings {};

namespace detail {

/// How a functor's argument or result lies in planes.
template <class V>
struct Stored {
  using Lane = simd::LaneOf<V>;
  static constexpr DType kDType = dtypeOf<Lane>();

  ARGAND_INLINE static V load(const Lane* re, const Lane* /*im*/) { return simd::load(re); }
  ARGAND_INLINE static void store(Lane* re, Lane* /*im*/, V value, Index count) {
    simd::storeUpTo(re, value, count);
  }
};

template <class V>
struct Stored<simd::Complex<V>> {
  using Lane = simd::LaneOf<V>;
  static constexpr DType kDType = complexOf(dtypeOf<Lane>());

  ARGAND_INLINE static simd::Complex<V> load(const Lane* re, const Lane* im) {
    return {simd::load(re), simd::load(im)};
  }
  ARGAND_INLINE static void store(Lane* re, Lane* im, simd::Complex<V> value, Index count) {
    simd::storeUpTo(re, value.re, count);
    simd::storeUpTo(im, value.im, count);
  }
};

template <class Mask>
struct Stored<Truth<Mask>> {
  using Lane = std::uint8_t;
  static constexpr DType kDType = DType::Bool;

  ARGAND_INLINE static void store(Lane* re, Lane* /*im*/, Truth<Mask> value, Index count) {
    using Bytes = simd::Vec<Lane, simd::kLanesOf<Mask>>;
    simd::storeUpTo(re, __builtin_convertvector(value.mask & 1, Bytes), count);
  }
};

/// A position in the one or two planes of a V.
template <class V, class Lane>
struct Cursor {
  Lane* re;
  Lane* im;

  template <class Byte>
  explicit Cursor(const std::array<Byte*, 2>& planes)
      : re(reinterpret_cast<Lane*>(planes[0])),
        im(reinterpret_cast<Lane*>(planes[planeCount(Stored<V>::kDType) - 1])) {}

  ARGAND_INLINE void advance(Index elements) {
    re += elements;
    im += elements;
  }
};

template <class V, int>
using Same = V;

template <class F, class V, int... K>
void runRow(const Row& row) {
  using Result = std::invoke_result_t<F, Same<V, K>...>;
  using In = Cursor<V, const typename Stored<V>::Lane>;
  constexpr Index kLanes = simd::kLanes<typename Stored<V>::Lane>;

  std::array<In, sizeof...(K)> in{In(row.inputs[K].planes)...};
  const std::array<Index, sizeof...(K)> step{(row.inputs[K].advances ? kLanes : 0)...};
  Cursor<Result, typename Stored<Result>::Lane> out(row.output);
  const auto compute = [&](Index at, Index count) __attribute__((always_inline)) {
    const Result value = F{}(Stored<V>::load(in[K].re + at, in[K].im + at)...);
    Stored<Result>::store(out.re + at, out.im + at, value, count);
  };
  const auto advance = [&](Index vectors) {
    (in[K].advance(step[K] * vectors), ...);
    out.advance(kLanes * vectors);
  };

  Index left = row.count;
  if constexpr (std::derived_from<F, Cheap> && realOf(Stored<V>::kDType) == DType::Float32) {
    for (; left >= kVectorsPerStep * kLanes; left -= kVectorsPerStep * kLanes) {
      simd::unrolled<kVectorsPerStep>([&](int vector) { compute(vector * kLanes, kLanes); });
      advance(kVectorsPerStep);
    }
  }
  for (; left > 0; left -= kLanes) {
    compute(0, left);
    advance(1);
  }
}

template <class F, class V, int... K>
constexpr RowLoop loopAt() {
  if constexpr (std::invocable<F, Same<V, K>...>) {
    const int cycles = std::derived_from<F, Cheap> ? 0 : 2;
    return {runRow<F, V, K...>, Stored<std::invoke_result_t<F, Same<V, K>...>>::kDType, cycles};
  } else {
    return {};
  }
}

template <class F, int... K>
constexpr Elementwise describe() {
  using simd::Complex, simd::Doubles, simd::Floats, simd::Int32s;
  constexpr bool kHasThisArity = std::invocable<F, Same<Floats, K>...> ||
                                 std::invocable<F, Same<Int32s, K>...> ||
                                 std::invocable<F, Same<simd::Bools, K>...>;
  if constexpr (!kHasThisArity && sizeof...(K) < kMaxArity) {
    return describe<F, K..., sizeof...(K)>();
  } else {
    return {sizeof...(K),
            {loopAt<F, simd::Bools, K...>(), loopAt<F, Int32s, K...>(), loopAt<F, Floats, K...>(),
             loopAt<F, Doubles, K...>(), loopAt<F, Complex<Floats>, K...>(),
             loopAt<F, Complex<Doubles>, K...>(),
             std::derived_from<F, ComparesStrings> ? loopAt<F, Int32s, K...>() : RowLoop{}}};
  }
}

}  // namespace detail

template <class F>
inline constexpr Elementwise kElementwise = detail::describe<F, 0>();

/// What a functor's `operator()` may be constrained to, beside simd's FloatVec, NumberVec, RealVec.
template <class V>
concept InexactVec = simd::FloatVec<V> || simd::ComplexVec<V>;
template <class V>
concept AnyNumberVec = simd::NumberVec<V> || simd::ComplexVec<V>;

}  // namespace argand::compute
