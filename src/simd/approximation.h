#pragma once

#include "simd/vec.h"

/// Helpers for the vector math functions. For floats, a function evaluates a minimax polynomial
/// over its usual range, and calls libm for each lane outside that range. For doubles, exp, log,
/// sin and cos do the same with Taylor series, and the other functions always call libm.
namespace argand::simd {

/// Horner's rule, with the coefficients from the constant term up.
template <auto First, auto... Rest, FloatVec V>
ARGAND_INLINE V polynomial(V x) {
  if constexpr (sizeof...(Rest) == 0) {
    return constantOf<V, double{First}>();
  } else {
    return madd(polynomial<Rest...>(x), x, constantOf<V, double{First}>());
  }
}

consteval double overFactorial(int n) {
  double factorial = 1;
  for (int i = 2; i <= n; ++i) factorial *= i;
  return 1 / factorial;
}

/// The sum over i below Count of x^i / (First + 2 i)!.
template <int First, int Count>
ARGAND_INLINE Doubles everyOtherTerm(Doubles x) {
  return [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    return polynomial<overFactorial(First + 2 * I)...>(x);
  }(std::make_integer_sequence<int, Count>{});
}

using Scalar1 = double (*)(double);
using Scalar2 = double (*)(double, double);

/// Replaces the lanes in `special` by the scalar function's values.
template <class V>
[[gnu::noinline, gnu::pure]] V patchLanes(V value, MaskOf<V> special, Scalar1 exact, V x) {
  for (int lane = 0; lane < kLanesOf<V>; ++lane) {
    if (special[lane]) value[lane] = exact(x[lane]);
  }
  return value;
}

template <class V>
[[gnu::noinline, gnu::pure]] V patchLanes(V value, MaskOf<V> special, Scalar2 exact, V x, V y) {
  for (int lane = 0; lane < kLanesOf<V>; ++lane) {
    if (special[lane]) value[lane] = exact(x[lane], y[lane]);
  }
  return value;
}

/// Returns `value`, with the lanes in `special` replaced by `exact(x)`. That is rare, so only the
/// test is inlined.
template <class V>
ARGAND_INLINE V patched(V value, MaskOf<V> special, Scalar1 exact, V x) {
  if (any(special)) [[unlikely]]
    return patchLanes(value, special, exact, x);
  return value;
}

template <class V>
ARGAND_INLINE V patched(V value, MaskOf<V> special, Scalar2 exact, V x, V y) {
  if (any(special)) [[unlikely]]
    return patchLanes(value, special, exact, x, y);
  return value;
}

ARGAND_INLINE Doubles viaLibm(Scalar1 exact, Doubles x) {
  return Doubles{exact(x[0]), exact(x[1])};
}

ARGAND_INLINE Doubles viaLibm(Scalar2 exact, Doubles x, Doubles y) {
  return Doubles{exact(x[0], y[0]), exact(x[1], y[1])};
}

/// Lanes where x is NaN or not in [Low, High].
template <float Low, float High>
ARGAND_INLINE Int32s outside(Floats x) {
  return ~((x >= constant<Low>)&(x <= constant<High>));
}

inline constexpr float kSmallestNormal = std::numeric_limits<float>::min();
inline constexpr float kLargest = std::numeric_limits<float>::max();

/// Applies a function of doubles to both halves of float vectors.
template <class Function, class... Vs>
ARGAND_INLINE Floats inDouble(const Function& function, Vs... xs) {
  const auto widen = [](Floats x) { return Doubles{x[0], x[1]}; };
  const Doubles low = function(widen(xs)...);
  const Doubles high = function(widen(__builtin_shufflevector(xs, xs, 2, 3, 2, 3))...);
#ifdef __wasm_simd128__
  return __builtin_shufflevector(
      bitCast<Floats>(wasm_f32x4_demote_f64x2_zero(bitCast<v128_t>(low))),
      bitCast<Floats>(wasm_f32x4_demote_f64x2_zero(bitCast<v128_t>(high))), 0, 1, 4, 5);
#else
  return __builtin_convertvector(__builtin_shufflevector(low, high, 0, 1, 2, 3), Floats);
#endif
}

}  // namespace argand::simd
