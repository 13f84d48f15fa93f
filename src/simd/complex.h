#pragma once

#include "simd/traced.h"

namespace argand::simd {

/// A complex number in each lane: one vector of real parts, and one of imaginary parts.
template <FloatVec V>
struct Complex {
  V re, im;
};

template <class V>
struct NativeVec<Complex<Traced<V>>> {
  using Type = Complex<V>;
};

template <class V>
concept ComplexVec = VecOf<V, Complex<Floats>> || VecOf<V, Complex<Doubles>>;

template <class V>
ARGAND_INLINE Complex<V> operator+(Complex<V> a, Complex<V> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
ARGAND_INLINE Complex<V> operator-(Complex<V> a, Complex<V> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class V>
ARGAND_INLINE Complex<V> operator-(Complex<V> z) {
  return {-z.re, -z.im};
}

template <class V>
ARGAND_INLINE Complex<V> operator*(Complex<V> a, Complex<V> b) {
  return {nmadd(a.im, b.im, a.re * b.re), madd(a.im, b.re, a.re * b.im)};
}

template <class V>
ARGAND_INLINE Complex<V> operator*(Complex<V> z, V factor) {
  return {z.re * factor, z.im * factor};
}

/// Divides by Smith's method, as NumPy does. Both operands are first divided by the larger part of
/// `b`, so that |b|^2, which could overflow, is never formed.
template <class V>
ARGAND_INLINE Complex<V> operator/(Complex<V> a, Complex<V> b) {
  constexpr double kSumsMayOverflow = std::numeric_limits<LaneOf<V>>::max() / 2;
  const auto huge =
      max(max(abs(a.re), abs(a.im)), max(abs(b.re), abs(b.im))) > constantOf<V, kSumsMayOverflow>();
  if (any(huge)) [[unlikely]] {
    const V scale = huge ? constantOf<V, 0.5>() : constantOf<V, 1.0>();
    a = a * scale;
    b = b * scale;
  }
  const auto mostlyReal = abs(b.re) >= abs(b.im);
  const V larger = mostlyReal ? b.re : b.im;
  const V smaller = mostlyReal ? b.im : b.re;
  const V ratio = smaller / larger;
  const V divisor = madd(smaller, ratio, larger);
  const V re = mostlyReal ? madd(a.im, ratio, a.re) : madd(a.re, ratio, a.im);
  const V im = mostlyReal ? nmadd(a.re, ratio, a.im) : a.im * ratio - a.re;
  const auto byZero = (b.re == 0) & (b.im == 0);
  if (any(byZero)) [[unlikely]] {
    return {byZero ? a.re / V{} : re / divisor, byZero ? a.im / V{} : im / divisor};
  }
  return {re / divisor, im / divisor};
}

template <class V>
ARGAND_INLINE Complex<V> conj(Complex<V> z) {
  return {z.re, -z.im};
}

template <class V>
ARGAND_INLINE Complex<V> timesI(Complex<V> z) {
  return {-z.im, z.re};
}

template <class V>
ARGAND_INLINE Complex<V> overI(Complex<V> z) {
  return {z.im, -z.re};
}

template <class V>
ARGAND_INLINE V squaredAbs(Complex<V> z) {
  return madd(z.re, z.re, z.im * z.im);
}

}  // namespace argand::simd
