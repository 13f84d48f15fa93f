#pragma once

#include <numbers>

#include "simd/approximation.h"

namespace argand::simd {
namespace detail {

// ln 2 in two parts; the first has so few bits that its product with an exponent is exact.
inline constexpr float kLn2High = 0.693359375F;
inline constexpr float kLn2Low = -2.12194440e-4F;

inline constexpr double kWideLn2High = 0x1.62e42fefa2p-1;
inline constexpr double kWideLn2Low = 0x1.9ef35793c7673p-41;

/// e^x as 2^n (1 + excess). If `reduceExp` was given a Boost, this is 2^Boost times e^x instead.
struct SplitExp {
  Int32s biasedExponent;  // n + Boost + 127, in the low bits
  Floats excess;

  [[nodiscard]] Floats powerOfTwo() const { return bitCast<Floats>(biasedExponent << 23); }
};

/// An argument of exp as n ln 2 + r, with n whole and r small. `biasedExponent` is as in SplitExp.
struct ReducedExp {
  Int32s biasedExponent;
  Floats r;
};

template <int Boost = 0>
ARGAND_INLINE ReducedExp reduceExp(Floats x) {
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits of the sum.
  constexpr float kRounder = 0x1.8p23F + 127 + Boost;
  const Floats shifted = madd(x, constant<std::numbers::log2e_v<float>>, constant<kRounder>);
  const Floats n = shifted - constant<kRounder>;
  return {bitCast<Int32s>(shifted), nmadd(n, constant<kLn2Low>, nmadd(n, constant<kLn2High>, x))};
}

ARGAND_INLINE SplitExp splitExp(ReducedExp reduced) {
  const Floats r = reduced.r;
  const Floats square = r * r;
  const Floats tail = madd(square, polynomial<0.0416672006F, 0.00836653821F, 0.00138825178F>(r),
                           polynomial<0.499999970F, 0.166665435F>(r));
  return {reduced.biasedExponent, madd(square, tail, r)};
}

ARGAND_INLINE SplitExp splitExp(Floats x) { return splitExp(reduceExp(x)); }

/// For |x| <= 87, where 2^n is a normal number.
ARGAND_INLINE Floats expInRange(Floats x) {
  const SplitExp parts = splitExp(x);
  return madd(parts.excess, parts.powerOfTwo(), parts.powerOfTwo());
}

/// e^x for any x. It multiplies by 2^n in two steps, so that the result can be infinite or
/// subnormal. It does not call libm, because masked attention scores send many values here.
[[gnu::noinline, gnu::pure]] inline Floats expAnyRange(Floats x) {
  const Int32s vanishes = x < constant<-104.0F>;
  const SplitExp parts = splitExp(min(vanishes ? Floats{} : x, constant<89.0F>));
  const Int32s n = parts.biasedExponent - (bitCast<std::int32_t>(0x1.8p23F) + 127);
  const auto first = bitCast<Floats>(((n >> 1) + 127) << 23);
  const auto second = bitCast<Floats>((n - (n >> 1) + 127) << 23);
  return vanishes ? Floats{} : madd(parts.excess, first, first) * second;
}

ARGAND_INLINE Floats expm1InRange(Floats x) {
  const SplitExp parts = splitExp(x);
  return madd(parts.excess, parts.powerOfTwo(), parts.powerOfTwo() - constant<1.0F>);
}

/// x = 2^exponent * mantissa, with the mantissa between sqrt(1/2) and sqrt(2).
struct SplitLog {
  Floats exponent, mantissa;
};

ARGAND_INLINE SplitLog splitLog(Floats x) {
  const auto bits = bitCast<Int32s>(x);
  const Int32s exponent = (bits - bitCast<Int32s>(constant<0.70710678F>)) >> 23;
  return {__builtin_convertvector(exponent, Floats), bitCast<Floats>(bits - (exponent << 23))};
}

/// For positive normal numbers.
ARGAND_INLINE Floats logInRange(Floats x) {
  const auto [exponent, mantissa] = splitLog(x);
  const Floats f = mantissa - constant<1.0F>;
  // log(1 + f) = 2 atanh(s) = 2s + s * tail, and 2s = f - s * f keeps the leading term exact.
  const Floats s = f / (f + constant<2.0F>);
  const Floats z = s * s;
  const Floats tail = z * polynomial<0.666667759F, 0.399774432F, 0.298745960F>(z);
  const Floats small = madd(s, tail - f, exponent * constant<kLn2Low>);
  return madd(exponent, constant<kLn2High>, f + small);
}

/// Corrects a logarithm in the lanes where x is not a positive normal number. Only subnormal
/// numbers call libm, because zeros are common, in silence and after a ReLU.
template <class V>
[[gnu::noinline, gnu::pure]] V atLimitsOfLog(V value, Scalar1 exact, V x) {
  using Limits = std::numeric_limits<LaneOf<V>>;
  const V infinity = constantOf<V, double{Limits::infinity()}>();
  const V notPositive = x == 0 ? -infinity : splat(Limits::quiet_NaN());
  value = x > 0 ? (x == infinity ? x : value) : notPositive;
  return patched(value, (x > 0) & (x < constantOf<V, double{Limits::min()}>()), exact, x);
}

/// Extends `value`, a logarithm of x that is right for positive normal numbers, to every x.
template <class V>
ARGAND_INLINE V logOfAny(V value, Scalar1 exact, V x) {
  using Limits = std::numeric_limits<LaneOf<V>>;
  const auto isNormal =
      (x >= constantOf<V, double{Limits::min()}>()) & (x <= constantOf<V, double{Limits::max()}>());
  if (any(~isNormal)) [[unlikely]]
    return atLimitsOfLog(value, exact, x);
  return value;
}

/// 2^(y * (exponent + log2(mantissa))), to well beyond float precision.
ARGAND_INLINE Doubles powOfParts(Doubles exponent, Doubles mantissa, Doubles y) {
  const Doubles s = (mantissa - wideConstant<1.0>) / (mantissa + wideConstant<1.0>);
  const Doubles series = polynomial<2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11>(s * s);
  const Doubles unbounded = y * madd(s * series, wideConstant<std::numbers::log2e>, exponent);
  const Doubles power = min(max(unbounded, wideConstant<-200.0>), wideConstant<200.0>);
  constexpr double kRounder = 0x1.8p52 + 1023;
  const Doubles shifted = power + wideConstant<kRounder>;
  const Doubles r = (power - (shifted - wideConstant<kRounder>)) * wideConstant<std::numbers::ln2>;
  return bitCast<Doubles>(bitCast<Vec<std::int64_t>>(shifted) << 52) *
         polynomial<1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040,
                    1.0 / 40320>(r);
}

}  // namespace detail

ARGAND_INLINE Floats exp(Floats x) {
  const Floats value = detail::expInRange(x);
  if (any(x * x > constant<86.0F * 86>)) [[unlikely]]
    return detail::expAnyRange(x);
  return value;
}

/// Below this, e^x rounds to zero.
inline constexpr float kLeastExponent = -104;

/// `boostedExp` is 2^24 e^x, for x from kLeastExponent to 70. The factor keeps the result normal
/// where e^x would be subnormal, and it cancels in a quotient such as softmax. `startBoostedExp`
/// and `finishExp` are its two halves, for a caller that runs each in its own loop.
ARGAND_INLINE detail::ReducedExp startBoostedExp(Floats x) { return detail::reduceExp<24>(x); }

ARGAND_INLINE Floats finishExp(detail::ReducedExp reduced) {
  const detail::SplitExp parts = detail::splitExp(reduced);
  return madd(parts.excess, parts.powerOfTwo(), parts.powerOfTwo());
}

ARGAND_INLINE Floats boostedExp(Floats x) { return finishExp(startBoostedExp(x)); }

ARGAND_INLINE Floats expm1(Floats x) {
  const Floats value = detail::expm1InRange(max(x, constant<-20.0F>));
  return patched(x == 0 ? x : value, x > constant<87.0F>, std::expm1, x);
}

ARGAND_INLINE Floats log(Floats x) { return detail::logOfAny(detail::logInRange(x), std::log, x); }

ARGAND_INLINE Floats log1p(Floats x) {
  const Floats sum = x + constant<1.0F>;
  const Floats lostToRounding = x - (sum - constant<1.0F>);
  const Floats value = detail::logInRange(sum) + lostToRounding / sum;
  return patched(x == 0 ? x : value, outside<kSmallestNormal, kLargest>(sum), std::log1p, x);
}

/// The exponent stays out of the polynomial, so that powers of two give exact results.
inline Floats log2(Floats x) {
  const auto [exponent, mantissa] = detail::splitLog(x);
  const Floats value =
      madd(detail::logInRange(mantissa), constant<std::numbers::log2e_v<float>>, exponent);
  return detail::logOfAny(value, std::log2, x);
}

/// The last steps are in double, so that powers of ten give exact results.
inline Floats log10(Floats x) {
  const auto [exponent, mantissa] = detail::splitLog(x);
  const auto combine = [](Doubles octaves, Doubles rest) {
    return madd(octaves, wideConstant<std::numbers::ln2>, rest) *
           wideConstant<std::numbers::log10e>;
  };
  return detail::logOfAny(inDouble(combine, exponent, detail::logInRange(mantissa)), std::log10, x);
}

inline Floats pow(Floats x, Floats y) {
  const auto [exponent, mantissa] = detail::splitLog(abs(x));
  const Floats ofZero = y > 0 ? Floats{} : constant<std::numeric_limits<float>::infinity()>;
  const Floats magnitude =
      ((x == 0) & (y != 0)) ? ofZero : inDouble(detail::powOfParts, exponent, mantissa, y);
  const Floats half = y * constant<0.5F>;
  const Floats ofWhole = floor(half) == half ? magnitude : timesSignOf(magnitude, x);
  const Floats ofFraction = x < 0 ? splat(std::numeric_limits<float>::quiet_NaN()) : magnitude;
  const Int32s special =
      (outside<kSmallestNormal, kLargest>(abs(x)) & (x != 0)) | ~(abs(y) <= constant<kLargest>);
  return patched(floor(y) == y ? ofWhole : ofFraction, special, std::pow, x, y);
}

[[gnu::noinline, gnu::pure]] inline Doubles exp(Doubles x) {
  constexpr double kRounder = 0x1.8p52 + 1023;
  const Doubles shifted = madd(x, wideConstant<std::numbers::log2e>, wideConstant<kRounder>);
  const Doubles n = shifted - wideConstant<kRounder>;
  const Doubles high = nmadd(n, wideConstant<detail::kWideLn2High>, x);
  const Doubles low = n * wideConstant<detail::kWideLn2Low>;
  const Doubles r = high - low, square = r * r;
  const Doubles tail = madd(r, everyOtherTerm<3, 6>(square), everyOtherTerm<2, 6>(square));
  const Doubles power = bitCast<Doubles>(bitCast<Vec<std::uint64_t>>(shifted) << 52);
  const Doubles value = (wideConstant<1.0> + (high + (square * tail - low))) * power;
  const auto isExtreme = abs(x) > wideConstant<707.0>;
  if (!any(isExtreme)) [[likely]]
    return value;
  const auto vanishes = x < wideConstant<-746.0>;
  return patched(vanishes ? Doubles{} : value, isExtreme & ~vanishes, std::exp, x);
}

/// The method is that for floats, except that the term f^2 / 2 is added outside the series, which
/// makes the last bit more accurate.
[[gnu::noinline, gnu::pure]] inline Doubles log(Doubles x) {
  using Bits = Vec<std::uint64_t>;
  const auto bitsOf = [](Doubles value) { return bitCast<Bits>(value); };
  const Bits one = bitsOf(wideConstant<1.0>);
  const Bits biased = (bitsOf(x) + (one - bitsOf(wideConstant<std::numbers::sqrt2 / 2>))) >> 52;
  const Doubles exponent =
      bitCast<Doubles>(biased | bitsOf(wideConstant<0x1p52>)) - wideConstant<0x1p52 + 1023>;
  const Doubles f = bitCast<Doubles>(bitsOf(x) - (biased << 52) + one) - wideConstant<1.0>;
  const Doubles s = f / (f + wideConstant<2.0>), z = s * s, w = z * z;
  const Doubles tail = z * madd(z, polynomial<2.0 / 5, 2.0 / 9, 2.0 / 13, 2.0 / 17, 2.0 / 21>(w),
                                polynomial<2.0 / 3, 2.0 / 7, 2.0 / 11, 2.0 / 15, 2.0 / 19>(w));
  const Doubles halfSquare = wideConstant<0.5> * f * f;
  const Doubles small = madd(s, halfSquare + tail, exponent * wideConstant<detail::kWideLn2Low>);
  const Doubles value =
      madd(exponent, wideConstant<detail::kWideLn2High>, f - (halfSquare - small));
  return detail::logOfAny(value, std::log, x);
}

inline Doubles expm1(Doubles x) { return viaLibm(std::expm1, x); }
inline Doubles log1p(Doubles x) { return viaLibm(std::log1p, x); }
inline Doubles log2(Doubles x) { return viaLibm(std::log2, x); }
inline Doubles log10(Doubles x) { return viaLibm(std::log10, x); }
inline Doubles pow(Doubles x, Doubles y) { return viaLibm(std::pow, x, y); }

ARGAND_INLINE Floats sigmoid(Floats x) {
  const Floats e = boostedExp(min(max(x, constant<kLeastExponent>), constant<20.0F>));
  return e / (e + constant<0x1p24F>);
}

inline Doubles sigmoid(Doubles x) {
  const Doubles small = exp(-abs(x));
  return (x < 0 ? small : wideConstant<1.0>) / (wideConstant<1.0> + small);
}

/// For |x| up to 1.
ARGAND_INLINE Floats erfNearZero(Floats x) {
  return madd(x,
              polynomial<0.128379166F, -0.376126260F, 0.112835854F, -0.0268538129F, 0.00518832775F,
                         -0.000801019371F, 0.0000785386073F>(x * x),
              x);
}

inline Floats erf(Floats x) {
  const Floats a = min(abs(x), constant<4.0F>);
  const Floats near = erfNearZero(a);
  // This is the fourth root of 1 - erf(a), which is much nearer a polynomial than that is.
  const Floats root =
      polynomial<0.629769504F, -0.415485412F, 0.00432422711F, 0.0508098714F, -0.00372842955F,
                 -0.00549262529F, 0.00132846681F, 2.17074066e-5F, -2.49931873e-5F>(a -
                                                                                   constant<1.0F>);
  const Floats square = root * root, far = nmadd(square, square, constant<1.0F>);
  return timesSignOf(a < constant<1.0F> ? near : far, x);
}

/// e^(-x^2) times a polynomial in 2 / (2 + |x|), which keeps its relative accuracy in the tail.
inline Floats erfc(Floats x) {
  const Floats a = min(abs(x), constant<10.2F>);
  const Floats t = constant<2.0F> / (a + constant<2.0F>);
  const Floats scaled =
      t *
      polynomial<0.510791361F, 0.68716085F, 0.558939099F, 0.145749763F, -0.171870723F,
                 -0.103148878F, 0.0954743475F, 0.0490461774F, -0.0601549409F>(t - constant<0.5F>);
  // `high` has so few bits that its square is exact.
  const auto high = bitCast<Floats>(bitCast<Int32s>(a) & ~0xfff);
  const Floats tail = scaled * detail::expInRange((high - a) * (high + a)) * exp(-high * high);
  const Floats far = x < 0 ? constant<2.0F> - tail : tail;
  return a < constant<0.75F> ? constant<1.0F> - erfNearZero(x) : far;
}

inline Doubles erf(Doubles x) { return viaLibm(std::erf, x); }
inline Doubles erfc(Doubles x) { return viaLibm(std::erfc, x); }

}  // namespace argand::simd
