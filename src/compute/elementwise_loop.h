#pragma once

#include "compute/elementwise.h"
#include "simd/complex.h"

/// Makes an Elementwise from a functor: a stateless callable on one to four vectors of one type.
/// The types it accepts are the dtypes it supports, and the type it returns is its result's dtype.
namespace argand::compute {

/// A functor's way to return a comparison as bool elements.
template <class Mask>
struct BoolResult {
  Mask mask;
};
template <class Mask>
BoolResult(Mask) -> BoolResult<Mask>;

/// A base for functors that are a few instructions for real numbers, and have no branch. They also
/// run on simd::Traced vectors, which puts those instructions into a generated loop.
struct Short {};

/// The same for all their dtypes. Their float loops are also worth unrolling.
struct Cheap : Short {};

/// A base for comparisons that also work on strings, whose ids are then in the strings' order.
struct ComparesStrings : Short {};

namespace detail {

/// How a functor's argument or result lies in planes.
template <class V>
struct Stored {
  using Lane = simd::LaneOf<V>;
  static constexpr DType kDType = dtypeOf<Lane>();

  ARGAND_INLINE static V load(const Lane* re, const Lane* /*im*/) { return simd::load(re); }
  ARGAND_INLINE static void store(Lane* re, Lane* /*im*/, V value) { simd::store(re, value); }
};

template <class V>
struct Stored<simd::Complex<V>> {
  using Lane = simd::LaneOf<V>;
  static constexpr DType kDType = complexOf(dtypeOf<Lane>());

  ARGAND_INLINE static simd::Complex<V> load(const Lane* re, const Lane* im) {
    return {simd::load(re), simd::load(im)};
  }
  ARGAND_INLINE static void store(Lane* re, Lane* im, simd::Complex<V> value) {
    simd::store(re, value.re);
    simd::store(im, value.im);
  }
};

template <class Mask>
struct Stored<BoolResult<Mask>> {
  using Lane = std::uint8_t;
  static constexpr DType kDType = DType::Bool;

  ARGAND_INLINE static void store(Lane* re, Lane* /*im*/, BoolResult<Mask> value) {
    using Bytes = simd::Vec<Lane, simd::kLanesOf<Mask>>;
    simd::store(re, __builtin_convertvector(value.mask & 1, Bytes));
  }
};

template <class V, int>
using Same = V;

/// The output planes are `restrict`, which lets a functor's constants stay in registers.
template <class F, class V, int... K>
void runRow(const RowInputs& inputs, Index vectors, void* __restrict first,
            void* __restrict second) {
  using In = Stored<V>;
  using Out = Stored<std::invoke_result_t<F, Same<V, K>...>>;
  constexpr Index kLanes = simd::kLanes<typename In::Lane>;
  constexpr int kLastPlane = planeCount(In::kDType) - 1;

  std::array re{reinterpret_cast<const typename In::Lane*>(inputs[K].planes[0])...};
  std::array im{reinterpret_cast<const typename In::Lane*>(inputs[K].planes[kLastPlane])...};
  const std::array step{inputs[K].step...};
  auto* outRe = static_cast<typename Out::Lane*>(first);
  auto* outIm = static_cast<typename Out::Lane*>(second);
  const auto doVectors = [&]<int Count>() __attribute__((always_inline)) {
    simd::unrolled<Count>([&](int i) __attribute__((always_inline)) {
      const Index at = i * kLanes;
      Out::store(outRe + at, outIm + at, F{}(In::load(re[K] + at, im[K] + at)...));
    });
    ((re[K] += Count * step[K], im[K] += Count * step[K]), ...);
    outRe += Count * kLanes;
    outIm += Count * kLanes;
  };
  if constexpr (std::derived_from<F, Cheap> && realOf(In::kDType) == DType::Float32) {
    for (; vectors >= kVectorsPerStep; vectors -= kVectorsPerStep)
      doVectors.template operator()<kVectorsPerStep>();
  }
  for (; vectors > 0; --vectors) doVectors.template operator()<1>();
}

/// How a functor's argument or result lies in the locals of generated code.
template <class V>
simd::Traced<V> tracedAt(V /*like*/, TracedPlanes planes) {
  return simd::Traced<V>::at(planes[0]);
}
template <class V>
simd::Complex<simd::Traced<V>> tracedAt(simd::Complex<V> /*like*/, TracedPlanes planes) {
  return {simd::Traced<V>::at(planes[0]), simd::Traced<V>::at(planes[1])};
}

template <class V>
TracedPlanes planesOf(simd::Traced<V> x) {
  return {x.local};
}
template <class V>
TracedPlanes planesOf(simd::Complex<V> z) {
  return {z.re.local, z.im.local};
}
template <class Mask>
TracedPlanes planesOf(BoolResult<Mask> bools) {
  return planesOf(simd::boolsOf(bools.mask));
}

template <class F, class V, int... K>
[[gnu::cold]] TracedPlanes traceVector(const TracedPlanes* operands) {
  return planesOf(F{}(tracedAt(V{}, operands[K])...));
}

template <class F, class V, int... K>
constexpr RowLoop loopAt() {
  if constexpr (std::invocable<F, Same<V, K>...>) {
    const int cycles = std::derived_from<F, Cheap> ? 0 : 2;
    constexpr DType kResult = Stored<std::invoke_result_t<F, Same<V, K>...>>::kDType;
    RowLoop loop{runRow<F, V, K...>, kResult, cycles};
    // A generated loop has bools only beside lanes of 32 bits.
    if constexpr (std::derived_from<F, std::conditional_t<simd::ComplexVec<V>, Cheap, Short>> &&
                  isDouble(Stored<V>::kDType) == isDouble(kResult))
      loop.trace = traceVector<F, V, K...>;
    return loop;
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
    Elementwise functor{sizeof...(K), {}};
    functor.loopFor(DType::Bool) = loopAt<F, simd::Bools, K...>();
    functor.loopFor(DType::Int32) = loopAt<F, Int32s, K...>();
    functor.loopFor(DType::Float32) = loopAt<F, Floats, K...>();
    functor.loopFor(DType::Float64) = loopAt<F, Doubles, K...>();
    functor.loopFor(DType::Complex64) = loopAt<F, Complex<Floats>, K...>();
    functor.loopFor(DType::Complex128) = loopAt<F, Complex<Doubles>, K...>();
    if (std::derived_from<F, ComparesStrings>)
      functor.loopFor(DType::String) = functor.loopFor(DType::Int32);
    return functor;
  }
}

}  // namespace detail

/// The loops of functor F.
template <class F>
inline constexpr Elementwise kElementwise = detail::describe<F, 0>();

/// What a functor's `operator()` may be constrained to, beside simd's FloatVec, NumberVec, RealVec.
template <class V>
concept InexactVec = simd::FloatVec<V> || simd::ComplexVec<V>;
template <class V>
concept AnyNumberVec = simd::NumberVec<V> || simd::ComplexVec<V>;

}  // namespace argand::compute
