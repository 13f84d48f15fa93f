#pragma once

#include "simd/exponential.h"

namespace argand::simd {

inline Floats sinh(Floats x) {
  const Floats t = detail::expm1InRange(abs(x));
  const Floats value = constant<0.5F> * (t + t / (t + constant<1.0F>));
  return patched(timesSignOf(value, x), abs(x) > constant<86.0F>, std::sinh, x);
}

inline Floats cosh(Floats x) {
  const Floats e = detail::expInRange(abs(x));
  return patched(madd(e, constant<0.5F>, constant<0.5F> / e), abs(x) > constant<86.0F>, std::cosh,
                 x);
}

ARGAND_INLINE Floats tanh(Floats x) {
  const Floats a = min(abs(x), constant<10.0F>);
  const Floats t = detail::expm1InRange(a + a);
  return timesSignOf(t / (t + constant<2.0F>), x);
}

inline Floats asinh(Floats x) {
  const Floats a = abs(x);
  const Floats square = a * a;
  const Floats value = log1p(a + square / (constant<1.0F> + sqrt(square + constant<1.0F>)));
  return patched(timesSignOf(value, x), a > constant<1e18F>, std::asinh, x);
}

/// acosh is NaN below 1, but musl's returns a number for some large negative arguments.
inline double acoshOrNan(double x) {
  return x < 1 ? std::numeric_limits<double>::quiet_NaN() : std::acosh(x);
}

inline Floats acosh(Floats x) {
  const Floats t = x - constant<1.0F>;
  return patched(log1p(t + sqrt(madd(t, t, t + t))), outside<1.0F, 1e18F>(x), acoshOrNan, x);
}

inline Floats atanh(Floats x) {
  const Floats a = abs(x);
  return timesSignOf(constant<0.5F> * log1p((a + a) / (constant<1.0F> - a)), x);
}

inline Doubles sinh(Doubles x) { return viaLibm(std::sinh, x); }
inline Doubles cosh(Doubles x) { return viaLibm(std::cosh, x); }
inline Doubles tanh(Doubles x) { return viaLibm(std::tanh, x); }
inline Doubles asinh(Doubles x) { return viaLibm(std::asinh, x); }
inline Doubles acosh(Doubles x) { return viaLibm(acoshOrNan, x); }
inline Doubles atanh(Doubles x) { return viaLibm(std::atanh, x); }

}  // namespace argand::simd
