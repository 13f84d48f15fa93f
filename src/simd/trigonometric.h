#pragma once

#include <numbers>

#include "simd/approximation.h"

namespace argand::simd {

template <class V>
struct SinCos {
  V sin, cos;
};

namespace detail {

// Four numbers that add up to pi / 2. The first three have at most 23 bits, so their products with
// a count of quarter turns below 2^30 are exact.
inline constexpr std::array kQuarterTurn{0x1.921fb4p0, 0x1.4442dp-24, 0x1.84698p-48,
                                         0x1.3198a2e037073p-69};
inline constexpr float kLargestReducedAngle = 1.5e9F;

// Adding this rounds to an integer and leaves it in the low bits of the sum.
inline constexpr double kWideRounder = 0x1.8p52;

/// An angle as a whole number of quarter turns plus `rest` radians. `shifted` is that number plus
/// kWideRounder, so its low bits give the quadrant.
struct Reduced {
  Doubles shifted, rest;

  [[nodiscard]] Doubles turns() const { return shifted - wideConstant<kWideRounder>; }
};

/// Subtracts the nearest multiple of pi / 2, using only the first two parts of kQuarterTurn. This
/// step is exact, and the caller subtracts the other parts.
ARGAND_INLINE Reduced partlyReduced(Doubles angle) {
  Reduced reduced{madd(angle, wideConstant<2 * std::numbers::inv_pi>, wideConstant<kWideRounder>),
                  angle};
  reduced.rest = nmadd(reduced.turns(), wideConstant<kQuarterTurn[1]>,
                       nmadd(reduced.turns(), wideConstant<kQuarterTurn[0]>, angle));
  return reduced;
}

/// Reduces again the lanes whose angle exceeds kLargestReducedAngle, by Payne and Hanek's method.
/// Each angle must fit a float: its product with 28 bits of 2 / pi is then exact in double, and so
/// is dropping whole turns from that product.
[[gnu::noinline]] inline Reduced withHugeAngles(Reduced reduced, Doubles angle) {
  static constexpr std::array kTurnsPerRadian{0x1.45f306cp-1,  0x1.c9c882ap-29,  0x1.4fe13a8p-59,
                                              0x1.f47d4dp-86,  0x1.bb81b6cp-113, 0x1.4acc9ep-143,
                                              0x1.0e4107cp-170};
  Doubles shifted = wideConstant<kWideRounder>, fraction{};
  for (const double part : kTurnsPerRadian) {
    const Doubles turns = angle * splat(part);
    fraction += nmadd(rint(turns * wideConstant<0.25>), wideConstant<4.0>, turns);
    shifted += rint(fraction);
    fraction -= rint(fraction);
  }
  const auto isHuge = abs(angle) > wideConstant<double{kLargestReducedAngle}>;
  return {isHuge ? shifted : reduced.shifted,
          isHuge ? fraction * wideConstant<std::numbers::pi / 2> : reduced.rest};
}

/// Returns the sine and cosine of `x`, given those of its reduced angle. The low bits of `turns`
/// count the quarter turns that the reduction took off.
template <class V>
ARGAND_INLINE SinCos<V> turned(V x, V sine, V cosine, MaskOf<V> turns) {
  constexpr int kSign = 8 * sizeof(LaneOf<V>) - 1;
  const auto isOdd = (turns & 1) == 1;
  const V sin = timesSignOf(isOdd ? cosine : sine, bitCast<V>(turns << (kSign - 1)));
  const V cos = timesSignOf(isOdd ? sine : cosine, bitCast<V>((turns + 1) << (kSign - 1)));
  return {x == 0 ? x : sin, cos};
}

}  // namespace detail

inline SinCos<Floats> sinCos(Floats x) {
  using detail::kQuarterTurn;
  const bool hasHuge = any(abs(x) > constant<detail::kLargestReducedAngle>);
  Int32s earlier{}, later{};
  // The angle is reduced in double, so that results near zero keep their relative accuracy.
  const auto reduce = [&](Doubles angle) __attribute__((always_inline)) {
    detail::Reduced reduced = detail::partlyReduced(angle);
    reduced.rest =
        nmadd(reduced.turns(), wideConstant<kQuarterTurn[2] + kQuarterTurn[3]>, reduced.rest);
    if (hasHuge) [[unlikely]]
      reduced = detail::withHugeAngles(reduced, angle);
    earlier = std::exchange(later, bitCast<Int32s>(reduced.shifted));
    return reduced.rest;
  };
  const Floats r = inDouble(reduce, x);
  const Floats z = r * r;
  const Floats sine =
      madd(r * z, polynomial<-0.166666552F, 0.00833217800F, -0.000195172208F>(z), r);
  const Floats cosine =
      polynomial<1.0F, -0.5F, 0.0416666456F, -0.00138873665F, 0.0000244383646F>(z);
  return detail::turned(x, sine, cosine, __builtin_shufflevector(earlier, later, 0, 2, 4, 6));
}

namespace detail {

/// The sine and cosine of a reduced angle, and the lanes that are left to libm.
struct WideSinCos {
  Doubles sine, cosine;
  MaskOf<Doubles> turns, special;
};

ARGAND_INLINE WideSinCos reducedSinCos(Doubles x) {
  const Reduced reduced = partlyReduced(x);
  const Doubles turns = reduced.turns(), one = wideConstant<1.0>;
  // The reduced angle is r + lost, where `lost` is the rounding error of the two subtractions.
  const Doubles third = turns * wideConstant<kQuarterTurn[2]>;
  const Doubles near = reduced.rest - third;
  const Doubles small = nmadd(turns, wideConstant<kQuarterTurn[3]>, (reduced.rest - near) - third);
  const Doubles r = near + small, lost = (near - r) + small;

  const Doubles z = r * r, halfSquare = wideConstant<0.5> * z, head = one - halfSquare;
  const Doubles sine = r + nmadd(r * z, everyOtherTerm<3, 8>(-z), lost * head);
  const Doubles cosine =
      head + (((one - head) - halfSquare) + nmadd(r, lost, z * z * everyOtherTerm<4, 7>(-z)));
  // Very near a multiple of pi / 2, kQuarterTurn has too few digits.
  const auto special = (abs(x) > wideConstant<double{kLargestReducedAngle}>) |
                       (abs(r) < abs(turns) * wideConstant<0x1p-60>);
  return {sine, cosine, bitCast<MaskOf<Doubles>>(reduced.shifted), special};
}

}  // namespace detail

[[gnu::noinline]] inline SinCos<Doubles> sinCos(Doubles x) {
  const auto [sine, cosine, turns, special] = detail::reducedSinCos(x);
  const auto [sin, cos] = detail::turned(x, sine, cosine, turns);
  return {patched(sin, special, std::sin, x), patched(cos, special, std::cos, x)};
}

ARGAND_INLINE Doubles sin(Doubles x) {
  const auto [sine, cosine, turns, special] = detail::reducedSinCos(x);
  return patched(detail::turned(x, sine, cosine, turns).sin, special, std::sin, x);
}

ARGAND_INLINE Doubles cos(Doubles x) {
  const auto [sine, cosine, turns, special] = detail::reducedSinCos(x);
  return patched(detail::turned(x, sine, cosine, turns).cos, special, std::cos, x);
}

inline Floats sin(Floats x) { return sinCos(x).sin; }

inline Floats cos(Floats x) { return sinCos(x).cos; }

inline Floats tan(Floats x) {
  const auto quotient = [](auto angle) {
    const auto [sin, cos] = sinCos(angle);
    return sin / cos;
  };
  // tfjs's specs need large angles to be right to the last bit, so those are computed in double.
  const Int32s isLarge = abs(x) > constant<65536.0F>;
  if (any(isLarge)) [[unlikely]]
    return isLarge ? inDouble(quotient, x) : quotient(x);
  return quotient(x);
}

inline Floats atan2(Floats y, Floats x) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const Floats larger = max(abs(x), abs(y));
  const Floats t = larger == 0 ? larger : min(abs(y), abs(x)) / larger;
  const Floats z = t * t;
  const Floats octant =
      madd(t * z,
           polynomial<-0.333331674F, 0.199941367F, -0.142142087F, 0.106789395F, -0.0758057609F,
                      0.0435535163F, -0.0165811684F, 0.00297458656F>(z),
           t);
  const Floats quadrant = abs(y) > abs(x) ? constant<kPi / 2> - octant : octant;
  const Floats half = bitCast<Int32s>(x) < 0 ? constant<kPi> - quadrant : quadrant;
  return patched(timesSignOf(half, y), ~(abs(x) + abs(y) <= constant<kLargest>), std::atan2, y, x);
}

namespace detail {

inline Floats otherLeg(Floats x) { return sqrt((constant<1.0F> - x) * (constant<1.0F> + x)); }

}  // namespace detail

inline Floats atan(Floats x) { return atan2(x, constant<1.0F>); }
inline Floats asin(Floats x) { return atan2(x, detail::otherLeg(x)); }
inline Floats acos(Floats x) { return atan2(detail::otherLeg(x), x); }

inline Doubles tan(Doubles x) { return viaLibm(std::tan, x); }
inline Doubles atan(Doubles x) { return viaLibm(std::atan, x); }
inline Doubles asin(Doubles x) { return viaLibm(std::asin, x); }
inline Doubles acos(Doubles x) { return viaLibm(std::acos, x); }
inline Doubles atan2(Doubles y, Doubles x) { return viaLibm(std::atan2, y, x); }

}  // namespace argand::simd
