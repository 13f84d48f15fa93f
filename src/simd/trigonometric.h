#pragma once

#include <numbers>

#include "simd/approximation.h"

namespace argand::simd {

inline constexpr float kLargestReducedAngle = 65536;

template <class V>
struct SinCos {
  V sin, cos;
};

inline SinCos<Floats> sinCos(Floats x) {
  constexpr float kRounder = 0x1.8p23F;
  constexpr float kTurnsPerRadian = 2 * std::numbers::inv_pi_v<float>;
  const Floats shifted = madd(x, constant<kTurnsPerRadian>, constant<kRounder>);
  // In double, with pi/2 in two parts, the remainder stays accurate next to the zeros.
  const auto subtractQuarterTurns = [](Doubles angle, Doubles turns) {
    return nmadd(turns, wideConstant<6.077100506506192e-11>,
                 nmadd(turns, wideConstant<1.5707963267341256>, angle));
  };
  const Floats r = inDouble(subtractQuarterTurns, x, shifted - constant<kRounder>);
  const Floats z = r * r;
  const Floats sine =
      madd(r * z, polynomial<-0.166666552F, 0.00833217800F, -0.000195172208F>(z), r);
  const Floats cosine =
      polynomial<1.0F, -0.5F, 0.0416666456F, -0.00138873665F, 0.0000244383646F>(z);

  const auto quadrant = bitCast<Int32s>(shifted);
  const Int32s isOdd = (quadrant << 31) < 0;
  const Floats sin = timesSignOf(isOdd ? cosine : sine, bitCast<Floats>(quadrant << 30));
  const Floats cos = timesSignOf(isOdd ? sine : cosine, bitCast<Floats>((quadrant + 1) << 30));
  const Int32s huge = abs(x) > constant<kLargestReducedAngle>;
  return {patched(x == 0 ? x : sin, huge, std::sin, x), patched(cos, huge, std::cos, x)};
}

inline Floats sin(Floats x) { return sinCos(x).sin; }
inline Floats cos(Floats x) { return sinCos(x).cos; }

inline Floats tan(Floats x) {
  const auto [sin, cos] = sinCos(x);
  // Huge angles have gone to libm anyway, where the quotient need not be rounded twice.
  return patched(sin / cos, abs(x) > constant<kLargestReducedAngle>, std::tan, x);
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

inline Doubles sin(Doubles x) { return viaLibm(std::sin, x); }
inline Doubles cos(Doubles x) { return viaLibm(std::cos, x); }
inline Doubles tan(Doubles x) { return viaLibm(std::tan, x); }
inline Doubles atan(Doubles x) { return viaLibm(std::atan, x); }
inline Doubles asin(Doubles x) { return viaLibm(std::asin, x); }
inline Doubles acos(Doubles x) { return viaLibm(std::acos, x); }
inline Doubles atan2(Doubles y, Doubles x) { return viaLibm(std::atan2, y, x); }
inline SinCos<Doubles> sinCos(Doubles x) { return {sin(x), cos(x)}; }

}  // namespace argand::simd
