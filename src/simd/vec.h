#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

#include "core/types.h"

#define ARGAND_INLINE [[gnu::always_inline]] inline

/// 128-bit vectors on the compiler's vector extensions: the same code serves WebAssembly and native
/// builds. Arithmetic, comparisons and `mask ? a : b` are the language's own operators.
namespace argand::simd {

template <class T, int Lanes>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};

template <class T>
inline constexpr int kLanes = 16 / sizeof(T);

template <class T, int Lanes = kLanes<T>>
using Vec = typename VectorOf<T, Lanes>::Type;

using Floats = Vec<float>;
using Doubles = Vec<double>;
using Int32s = Vec<std::int32_t>;
using Bools = Vec<std::uint8_t>;

/// The vector that V is, or that it stands in for while code is generated.
template <class V>
struct NativeVec {
  using Type = V;
};

template <class V, class Native>
concept VecOf = std::same_as<typename NativeVec<V>::Type, Native>;

template <class V>
concept FloatVec = VecOf<V, Floats> || VecOf<V, Doubles>;
template <class V>
concept NumberVec = FloatVec<V> || VecOf<V, Int32s>;
template <class V>
concept RealVec = NumberVec<V> || VecOf<V, Bools>;

template <class V>
using LaneOf = std::remove_cvref_t<decltype(std::declval<typename NativeVec<V>::Type>()[0])>;

template <class V>
inline constexpr int kLanesOf = sizeof(V) / sizeof(LaneOf<V>);

/// What comparing two V gives: all bits set in the lanes where it holds.
template <class V>
using MaskOf = decltype(std::declval<V>() < std::declval<V>());

template <class To, class From>
ARGAND_INLINE To bitCast(From from) {
  return __builtin_bit_cast(To, from);
}

template <class T>
ARGAND_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

template <class T>
ARGAND_INLINE Vec<T> load(const T* from) {
  Vec<T> value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T, class V>
ARGAND_INLINE void store(T* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

/// Reads no further than `count` elements, for memory that another thread may be writing.
template <class T>
ARGAND_INLINE Vec<T> loadUpTo(const T* from, Index count) {
  if (count >= kLanes<T>) [[likely]]
    return load(from);
  Vec<T> value{};
  for (Index lane = 0; lane < count; ++lane) value[lane] = from[lane];
  return value;
}

/// Stores the first `count` lanes, or all if there are no more than that.
template <class T, class V>
ARGAND_INLINE void storeUpTo(T* to, V value, Index count) {
  if (count >= kLanesOf<V>) [[likely]]
    return store(to, value);
  if constexpr (kLanesOf<V> <= 4) {
    if (count > 0) to[0] = value[0];
    if constexpr (kLanesOf<V> > 2) {
      if (count > 1) to[1] = value[1];
      if (count > 2) to[2] = value[2];
    }
  } else {
    for (Index lane = 0; lane < count; ++lane) to[lane] = value[lane];
  }
}

/// Calls `body(i)` for i below Count, unrolled, so that arrays indexed by i stay in registers.
template <int Count, class Body>
ARGAND_INLINE void unrolled(const Body& body) {
  [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    (body(std::integral_constant<int, I>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

/// Like `unrolled`, but stops at the first `body(i)` that is true, and returns whether there was
/// one.
template <int Count, class Body>
ARGAND_INLINE bool anyOf(const Body& body) {
  return [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    return (body(I) || ...);
  }(std::make_integer_sequence<int, Count>{});
}

template <int Count, class V>
ARGAND_INLINE std::array<V, Count> repeated(V value) {
  std::array<V, Count> copies;
  unrolled<Count>([&](int i) { copies[i] = value; });
  return copies;
}

/// V8 rebuilds a literal vector with three instructions at each use, but loads a variable with one.
/// These are not const, so that the compiler cannot turn them back into literals.
template <float Value>
inline Floats constant = {Value, Value, Value, Value};
template <double Value>
inline Doubles wideConstant = {Value, Value};

template <FloatVec V, double Value>
ARGAND_INLINE V constantOf() {
  if constexpr (VecOf<V, Floats>) {
    return constant<static_cast<float>(Value)>;
  } else {
    return wideConstant<Value>;
  }
}

#ifdef __wasm_relaxed_simd__
inline constexpr bool kFusesMultiplyAdd = true;
#else
inline constexpr bool kFusesMultiplyAdd = false;
#endif

/// a * b + c. With relaxed SIMD, the processor may fuse the two and round only once.
template <NumberVec V>
ARGAND_INLINE V madd(V a, V b, V c) {
#ifdef __wasm_relaxed_simd__
  if constexpr (std::same_as<V, Floats>) return __builtin_wasm_relaxed_madd_f32x4(a, b, c);
  if constexpr (std::same_as<V, Doubles>) return __builtin_wasm_relaxed_madd_f64x2(a, b, c);
#endif
  return a * b + c;
}

/// c - a * b.
template <NumberVec V>
ARGAND_INLINE V nmadd(V a, V b, V c) {
#ifdef __wasm_relaxed_simd__
  if constexpr (std::same_as<V, Floats>) return __builtin_wasm_relaxed_nmadd_f32x4(a, b, c);
  if constexpr (std::same_as<V, Doubles>) return __builtin_wasm_relaxed_nmadd_f64x2(a, b, c);
#endif
  return c - a * b;
}

/// The larger, or `a` if either is NaN. This is one instruction, and IEEE's maximum would be many.
template <RealVec V>
ARGAND_INLINE V max(V a, V b) {
#ifdef __wasm_simd128__
  if constexpr (std::same_as<V, Floats>) return __builtin_wasm_pmax_f32x4(a, b);
#endif
  return a < b ? b : a;
}

/// The smaller, or `a` if either is NaN.
template <RealVec V>
ARGAND_INLINE V min(V a, V b) {
#ifdef __wasm_simd128__
  if constexpr (std::same_as<V, Floats>) return __builtin_wasm_pmin_f32x4(a, b);
#endif
  return b < a ? b : a;
}

template <RealVec V>
ARGAND_INLINE MaskOf<V> isNan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <RealVec V>
ARGAND_INLINE MaskOf<V> isNonZero(V x) {
  return x != 0;
}

/// `mask ? a : b`, for code that also runs on Traced vectors, which cannot overload that.
template <RealVec V>
ARGAND_INLINE V select(MaskOf<V> mask, V a, V b) {
  return mask ? a : b;
}

/// `value`, but NaN wherever `other` is.
template <RealVec V>
ARGAND_INLINE V orNanOf(V value, V other) {
  return bitCast<V>(bitCast<MaskOf<V>>(value) | isNan(other));
}

template <class Mask>
ARGAND_INLINE bool any(Mask mask) {
#ifdef __wasm_simd128__
  return wasm_v128_any_true(bitCast<v128_t>(mask));
#else
  const auto halves = bitCast<Vec<std::int64_t>>(mask);
  return (halves[0] | halves[1]) != 0;
#endif
}

/// Applies a scalar function to each lane.
template <class Function, class V, class... Others>
ARGAND_INLINE V eachLane(const Function& function, V x, Others... others) {
  V result{};
  unrolled<kLanesOf<V>>([&](int lane) { result[lane] = function(x[lane], others[lane]...); });
  return result;
}

// The compiler turns each of these into one instruction.
#if __has_builtin(__builtin_elementwise_sqrt)
#define ARGAND_LANEWISE(name)               \
  template <FloatVec V>                     \
  ARGAND_INLINE V name(V x) {               \
    return __builtin_elementwise_##name(x); \
  }
#else
#define ARGAND_LANEWISE(name)                                \
  template <FloatVec V>                                      \
  ARGAND_INLINE V name(V x) {                                \
    return eachLane([](auto v) { return std::name(v); }, x); \
  }
#endif
ARGAND_LANEWISE(abs)
ARGAND_LANEWISE(sqrt)
ARGAND_LANEWISE(floor)
ARGAND_LANEWISE(ceil)
ARGAND_LANEWISE(rint)
#undef ARGAND_LANEWISE

template <FloatVec V>
ARGAND_INLINE MaskOf<V> signBit(V x) {
  return bitCast<MaskOf<V>>(x) & bitCast<MaskOf<V>>(constantOf<V, -0.0>());
}

/// `value`, negated wherever the sign bit of `sign` is set.
template <FloatVec V>
ARGAND_INLINE V timesSignOf(V value, V sign) {
  return bitCast<V>(bitCast<MaskOf<V>>(value) ^ signBit(sign));
}

template <RealVec V>
ARGAND_INLINE LaneOf<V> sumOfLanes(V x) {
  if constexpr (kLanesOf<V> == 2) {
    return x[0] + x[1];
  } else {
    static_assert(kLanesOf<V> == 4);
    return (x[0] + x[2]) + (x[1] + x[3]);
  }
}

/// A mask of the lanes below `count`.
template <RealVec V>
ARGAND_INLINE MaskOf<V> firstLanes(Index count) {
  MaskOf<V> lanes{};
  unrolled<kLanesOf<V>>([&](int lane) { lanes[lane] = lane; });
  return lanes < static_cast<LaneOf<MaskOf<V>>>(count);
}

}  // namespace argand::simd
