#pragma once

#include <array>
#include <numbers>

#include "compute/fft/planes.h"
#include "compute/fft/roots.h"

/// Small forward DFTs, in place on an array of points.
namespace argand::compute {

/// Larger prime factors go to Bluestein's algorithm.
inline constexpr int kMaxRadix = 109;

/// The template argument for an odd radix that is known only at run time.
inline constexpr int kAnyOdd = 0;

template <class T>
struct Radix {
  int size;
  const Root<T>* roots;  // of that order, for kAnyOdd
};

template <class T>
ARGAND_INLINE Point<T> splatRoot(const Root<T>& root) {
  return {simd::splat(root.re), simd::splat(root.im)};
}

namespace detail {

template <class V>
using Z = simd::Complex<V>;

/// z + factor * w.
template <class V>
ARGAND_INLINE Z<V> addScaled(Z<V> z, V factor, Z<V> w) {
  return {simd::madd(w.re, factor, z.re), simd::madd(w.im, factor, z.im)};
}

/// low = even - i * odd and high = even + i * odd.
template <class V>
ARGAND_INLINE void conjugatePair(Z<V> even, Z<V> odd, Z<V>& low, Z<V>& high) {
  low = {even.re + odd.im, even.im - odd.re};
  high = {even.re - odd.im, even.im + odd.re};
}

template <class V>
ARGAND_INLINE void dft2(Z<V>& a, Z<V>& b) {
  const Z<V> sum = a + b;
  b = a - b;
  a = sum;
}

template <class V>
ARGAND_INLINE void dft3(Z<V>* x) {
  dft2(x[1], x[2]);
  const Z<V> even = addScaled(x[0], simd::constantOf<V, -0.5>(), x[1]);
  x[0] = x[0] + x[1];
  conjugatePair(even, x[2] * simd::constantOf<V, std::numbers::sqrt3 / 2>(), x[1], x[2]);
}

template <class V>
ARGAND_INLINE void dft4(Z<V>& a, Z<V>& b, Z<V>& c, Z<V>& d) {
  dft2(a, c);
  dft2(b, d);
  const Z<V> oddSum = b;
  conjugatePair(c, d, b, d);
  c = a - oddSum;
  a = a + oddSum;
}

template <class V>
ARGAND_INLINE void dft5(Z<V>* x) {
  const V cos1 = simd::constantOf<V, 0.30901699437494745>();
  const V cos2 = simd::constantOf<V, -0.8090169943749475>();
  const V sin1 = simd::constantOf<V, 0.9510565162951535>();
  const V sin2 = simd::constantOf<V, 0.5877852522924731>();
  dft2(x[1], x[4]);
  dft2(x[2], x[3]);
  const Z<V> even1 = addScaled(addScaled(x[0], cos1, x[1]), cos2, x[2]);
  const Z<V> even2 = addScaled(addScaled(x[0], cos2, x[1]), cos1, x[2]);
  const Z<V> odd1 = addScaled(x[4] * sin1, sin2, x[3]);
  const Z<V> odd2 = x[4] * sin2 - x[3] * sin1;
  x[0] = x[0] + x[1] + x[2];
  conjugatePair(even1, odd1, x[1], x[4]);
  conjugatePair(even2, odd2, x[2], x[3]);
}

template <class V>
ARGAND_INLINE void dft8(Z<V>* x) {
  dft4(x[0], x[2], x[4], x[6]);
  dft4(x[1], x[3], x[5], x[7]);
  const std::array<Z<V>, 4> even{x[0], x[2], x[4], x[6]};
  const V rootHalf = simd::constantOf<V, std::numbers::sqrt2 / 2>();
  const Z<V> odd0 = x[1];
  const Z<V> odd1 = Z<V>{x[3].re + x[3].im, x[3].im - x[3].re} * rootHalf;
  const Z<V> odd3 = Z<V>{x[7].re + x[7].im, x[7].im - x[7].re} * rootHalf;
  conjugatePair(even[2], x[5], x[2], x[6]);
  conjugatePair(even[3], odd3, x[3], x[7]);
  x[0] = even[0] + odd0;
  x[4] = even[0] - odd0;
  x[1] = even[1] + odd1;
  x[5] = even[1] - odd1;
}

/// Pairs each input with its mirror image, which halves the plain DFT's work twice.
template <class T>
[[gnu::noinline]] void dftOdd(Point<T>* x, Radix<T> radix) {
  const int half = radix.size / 2;
  std::array<Point<T>, kMaxRadix> folded;
  Point<T> total = x[0];
  for (int j = 1; j <= half; ++j) {
    folded[2 * j - 1] = x[j] + x[radix.size - j];
    folded[2 * j] = x[j] - x[radix.size - j];
    total = total + folded[2 * j - 1];
  }
  for (int k = 1; k <= half; ++k) {
    Point<T> even = x[0];
    Point<T> odd{};
    for (int j = 1, turn = k; j <= half; ++j) {
      even = addScaled(even, simd::splat(radix.roots[turn].re), folded[2 * j - 1]);
      odd = addScaled(odd, simd::splat(radix.roots[turn].im), folded[2 * j]);
      turn += turn + k < radix.size ? k : k - radix.size;
    }
    conjugatePair(even, odd, x[radix.size - k], x[k]);
  }
  x[0] = total;
}

}  // namespace detail

/// The points of one butterfly: in registers if R is known.
template <class T, int R>
struct Butterfly {
  // Room for whole vectors of lanes, for the pass that transposes them in.
  std::array<Point<T>, roundUp(R == kAnyOdd ? kMaxRadix : R, simd::kLanes<T>)> x;

  /// Calls `body(j)` for j in steps of Step below the radix.
  template <int Step = 1, class Body>
  ARGAND_INLINE static void each(Radix<T> radix, const Body& body) {
    if constexpr (R == kAnyOdd) {
      for (int j = 0; j < radix.size; j += Step) body(j);
    } else {
      simd::unrolled<ceilDiv(R, Step)>([&](int j)
                                           __attribute__((always_inline)) { body(j * Step); });
    }
  }

  ARGAND_INLINE static int size(Radix<T> radix) { return R == kAnyOdd ? radix.size : R; }

  ARGAND_INLINE void transform(Radix<T> radix) {
    if constexpr (R == 2) detail::dft2(x[0], x[1]);
    if constexpr (R == 3) detail::dft3(x.data());
    if constexpr (R == 4) detail::dft4(x[0], x[1], x[2], x[3]);
    if constexpr (R == 5) detail::dft5(x.data());
    if constexpr (R == 8) detail::dft8(x.data());
    if constexpr (R == kAnyOdd) detail::dftOdd(x.data(), radix);
  }
};

/// Returns `body.operator()<R>()` for the butterfly that serves a radix.
template <class Body>
auto withButterfly(int radix, const Body& body) {
  switch (radix) {
    case 2:
      return body.template operator()<2>();
    case 3:
      return body.template operator()<3>();
    case 4:
      return body.template operator()<4>();
    case 5:
      return body.template operator()<5>();
    case 8:
      return body.template operator()<8>();
    default:
      return body.template operator()<kAnyOdd>();
  }
}

}  // namespace argand::compute
