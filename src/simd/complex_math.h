#pragma once

#include "simd/complex.h"
#include "simd/hyperbolic.h"
#include "simd/trigonometric.h"

/// Complex elementary functions. A lane uses the textbook formula if nothing in it can overflow or
/// underflow. The other lanes call the C library, whose special values are also NumPy's.
namespace argand::simd {
namespace detail {

__extension__ using ScalarComplex = __complex__ double;

template <class V>
[[gnu::noinline, gnu::pure]] Complex<V> patchLanes(Complex<V> value, MaskOf<V> special,
                                                   ScalarComplex (*exact)(ScalarComplex),
                                                   Complex<V> z) {
  for (int lane = 0; lane < kLanesOf<V>; ++lane) {
    if (!special[lane]) continue;
    const ScalarComplex result = exact(ScalarComplex{z.re[lane], z.im[lane]});
    value.re[lane] = __real__ result;
    value.im[lane] = __imag__ result;
  }
  return value;
}

template <class V>
ARGAND_INLINE Complex<V> patched(Complex<V> value, MaskOf<V> special,
                                 ScalarComplex (*exact)(ScalarComplex), Complex<V> z) {
  if (any(special)) [[unlikely]]
    return patchLanes(value, special, exact, z);
  return value;
}

/// Lanes where |z|^2 is NaN or too near either end of the range to be accurate.
template <class V>
ARGAND_INLINE MaskOf<V> isExtreme(V squared) {
  constexpr double kBound = std::same_as<V, Floats> ? 1e30 : 1e290;
  return ~((squared > constantOf<V, 1 / kBound>()) & (squared < constantOf<V, kBound>()));
}

/// As above, but leaves out the lanes where z is zero. Zeros are common in real data, and the
/// vector formulas are right for them.
template <class V>
ARGAND_INLINE MaskOf<V> isExtreme(V squared, Complex<V> z) {
  return isExtreme(squared) & ((z.re != 0) | (z.im != 0));
}

/// Lanes where e^(2 re) may overflow or a part is not finite.
template <class V>
ARGAND_INLINE MaskOf<V> isBeyondExp(Complex<V> z) {
  return ~((abs(z.re) < constantOf<V, 40.0>()) & (abs(z.im) < constantOf<V, 1e30>()));
}

}  // namespace detail

template <class V>
ARGAND_INLINE V abs(Complex<V> z) {
  const V squared = squaredAbs(z);
  const auto extreme = detail::isExtreme(squared);
  if (!any(extreme)) [[likely]]
    return sqrt(squared);
  return patched(sqrt(squared), extreme & ((z.re != 0) | (z.im != 0)), std::hypot, z.re, z.im);
}

template <class V>
Complex<V> polar(V magnitude, V angle) {
  const auto [sin, cos] = sinCos(angle);
  return {magnitude * cos, magnitude * sin};
}

template <class V>
Complex<V> exp(Complex<V> z) {
  const auto exact = [](detail::ScalarComplex w) { return __builtin_cexp(w); };
  return detail::patched(polar(exp(z.re), z.im), detail::isBeyondExp(z), +exact, z);
}

template <class V>
Complex<V> log(Complex<V> z) {
  const V squared = squaredAbs(z);
  // Near the unit circle, |z|^2 - 1 is formed without the rounding of |z|^2.
  const V one = constantOf<V, 1.0>();
  const V larger = max(abs(z.re), abs(z.im));
  const V smaller = min(abs(z.re), abs(z.im));
  const V excess = madd(larger - one, larger + one, smaller * smaller);
  const auto isNear = abs(excess) < constantOf<V, 0.5>();
  const V twice = isNear ? log1p(isNear ? excess : V{}) : log(squared);
  const Complex<V> value{constantOf<V, 0.5>() * twice, atan2(z.im, z.re)};
  // musl takes the log of |z|, which is coarse if subnormal and may overflow. So scale z first.
  const auto exact = [](detail::ScalarComplex w) {
    const double size = std::abs(__real__ w) + std::abs(__imag__ w);
    const double scale = size < 1e-290 ? 0x1p64 : (size > 1e290 ? 0.25 : 1);
    detail::ScalarComplex result =
        __builtin_clog(detail::ScalarComplex{__real__ w * scale, __imag__ w * scale});
    __real__ result -= std::log(scale);
    return result;
  };
  return detail::patched(value, detail::isExtreme(squared, z), +exact, z);
}

template <class V>
Complex<V> sqrt(Complex<V> z) {
  const V squared = squaredAbs(z);
  const V larger = sqrt(constantOf<V, 0.5>() * (abs(z.re) + sqrt(squared)));
  const V smaller = squared == 0 ? V{} : abs(z.im) / (larger + larger);
  const Complex<V> value{z.re < 0 ? smaller : larger,
                         timesSignOf(z.re < 0 ? larger : smaller, z.im)};
  // musl loses the digits of a subnormal z, and may then divide by zero. So scale z first.
  const auto exact = [](detail::ScalarComplex w) {
    const double scale = std::abs(__real__ w) + std::abs(__imag__ w) < 1e-290 ? 0x1p32 : 1;
    return __builtin_csqrt(w * (scale * scale)) / scale;
  };
  return detail::patched(value, detail::isExtreme(squared, z), +exact, z);
}

template <class V>
Complex<V> sinh(Complex<V> z) {
  const auto [sin, cos] = sinCos(z.im);
  const auto exact = [](detail::ScalarComplex w) { return __builtin_csinh(w); };
  return detail::patched<V>({sinh(z.re) * cos, cosh(z.re) * sin}, detail::isBeyondExp(z), +exact,
                            z);
}

template <class V>
Complex<V> cosh(Complex<V> z) {
  const auto [sin, cos] = sinCos(z.im);
  const auto exact = [](detail::ScalarComplex w) { return __builtin_ccosh(w); };
  return detail::patched<V>({cosh(z.re) * cos, sinh(z.re) * sin}, detail::isBeyondExp(z), +exact,
                            z);
}

template <class V>
Complex<V> tanh(Complex<V> z) {
  const auto [sin, cos] = sinCos(z.im);
  const V sinhOfRe = sinh(z.re);
  const V divisor = madd(sinhOfRe, sinhOfRe, cos * cos);
  const Complex<V> value{sinhOfRe * cosh(z.re) / divisor, sin * cos / divisor};
  const auto exact = [](detail::ScalarComplex w) { return __builtin_ctanh(w); };
  return detail::patched(value, detail::isBeyondExp(z), +exact, z);
}

template <class V>
Complex<V> sin(Complex<V> z) {
  return overI(sinh(timesI(z)));
}

template <class V>
Complex<V> cos(Complex<V> z) {
  return cosh(timesI(z));
}

template <class V>
Complex<V> tan(Complex<V> z) {
  return overI(tanh(timesI(z)));
}

template <class V>
ARGAND_INLINE Complex<V> select(MaskOf<V> mask, Complex<V> a, Complex<V> b) {
  return {mask ? a.re : b.re, mask ? a.im : b.im};
}

/// Near 0, 1 + z is never formed: it would round away the digits of z.
template <class V>
Complex<V> log1p(Complex<V> z) {
  const V one = constantOf<V, 1.0>(), half = constantOf<V, 0.5>();
  const Complex<V> far = log(Complex<V>{z.re + one, z.im});
  const auto isNear = squaredAbs(z) < half * half;
  const V excess = isNear ? madd(z.re, z.re + one + one, z.im * z.im) : V{};
  return {isNear ? half * log1p(excess) : far.re, far.im};
}

/// Near 0, it uses e^a cos b - 1 = expm1(a) cos b - 2 sin^2(b / 2), where nothing cancels.
template <class V>
Complex<V> expm1(Complex<V> z) {
  const V one = constantOf<V, 1.0>();
  const Complex<V> power = exp(z);
  const auto isNear = abs(z.re) < one;
  const V sinOfHalf = sin(z.im * constantOf<V, 0.5>());
  const V versine = (sinOfHalf + sinOfHalf) * sinOfHalf;
  const V near = expm1(isNear ? z.re : V{}) * (one - versine) - versine;
  return {isNear ? near : power.re - one, power.im};
}

/// Takes exp of whichever of z and -z has no positive real part, so that it cannot overflow.
template <class V>
Complex<V> sigmoid(Complex<V> z) {
  const Complex<V> one{constantOf<V, 1.0>(), V{}};
  const auto isLeft = z.re < 0;
  const Complex<V> small = exp(select<V>(isLeft, z, -z));
  return select<V>(isLeft, small, one) / (one + small);
}

template <class V>
Complex<V> log2(Complex<V> z) {
  return log(z) * constantOf<V, std::numbers::log2e>();
}

template <class V>
Complex<V> log10(Complex<V> z) {
  return log(z) * constantOf<V, std::numbers::log10e>();
}

/// As in NumPy, a small whole exponent is done by repeated multiplication, so that i^2 is exactly
/// -1.
template <class V>
Complex<V> pow(Complex<V> base, Complex<V> exponent) {
  const Complex<V> one{constantOf<V, 1.0>(), V{}};
  const auto isWhole = (exponent.im == 0) & (floor(exponent.re) == exponent.re) &
                       (abs(exponent.re) < constantOf<V, 100.0>());
  Complex<V> product = one;
  Complex<V> square = base;
  MaskOf<V> started{};
  for (V left = isWhole ? abs(exponent.re) : V{}; any(left > 0); square = square * square) {
    const V half = floor(left * constantOf<V, 0.5>());
    const auto isOdd = half + half != left;
    product = select<V>(isOdd, select<V>(started, product * square, square), product);
    started |= isOdd;
    left = half;
  }
  Complex<V> value = product;
  if (any(exponent.re < 0)) value = select<V>(exponent.re < 0, one / product, product);
  if (any(~isWhole)) {
    const Complex<V> logarithm = log(base);
    Complex<V> scaled = exponent * logarithm;
    // Where the textbook product is NaN in both parts, C's may still be an infinity.
    const auto isLost = (scaled.re != scaled.re) & (scaled.im != scaled.im);
    if (any(isLost)) [[unlikely]] {
      for (int lane = 0; lane < kLanesOf<V>; ++lane) {
        if (!isLost[lane]) continue;
        const auto exact = detail::ScalarComplex{exponent.re[lane], exponent.im[lane]} *
                           detail::ScalarComplex{logarithm.re[lane], logarithm.im[lane]};
        scaled.re[lane] = __real__ exact;
        scaled.im[lane] = __imag__ exact;
      }
    }
    value = select<V>(isWhole, value, exp(scaled));
  }

  const V ofZero = exponent.re > 0 ? V{} : splat(std::numeric_limits<LaneOf<V>>::quiet_NaN());
  const auto isZeroBase =
      (base.re == 0) & (base.im == 0) & ((exponent.re != 0) | (exponent.im != 0));
  return select<V>(isZeroBase, {ofZero, ofZero}, value);
}

}  // namespace argand::simd
