#pragma once

#include <array>
#include <numbers>

#include "compute/fft/cost.h"
#include "compute/fft/odd_radix.h"
#include "compute/fft/planes.h"
#include "compute/fft/roots.h"
#include "simd/schedule.h"

/// Small forward DFTs, in place on an array of points.
namespace argand::compute {

/// The template argument for an odd radix that is known only at run time.
inline constexpr int kAnyOdd = 0;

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

// Each of these completes a DFT whose first step is done: pairs of inputs have been replaced by
// their sums and differences.

template <class V>
ARGAND_INLINE void finish3(Z<V>* x) {
  const Z<V> even = addScaled(x[0], simd::constantOf<V, -0.5>(), x[1]);
  x[0] = x[0] + x[1];
  conjugatePair(even, x[2] * simd::constantOf<V, std::numbers::sqrt3 / 2>(), x[1], x[2]);
}

template <class V>
ARGAND_INLINE void finish4(Z<V>& a, Z<V>& b, Z<V>& c, Z<V>& d) {
  const Z<V> oddSum = b;
  conjugatePair(c, d, b, d);
  c = a - oddSum;
  a = a + oddSum;
}

template <class V>
ARGAND_INLINE void finish5(Z<V>* x) {
  const V cos1 = simd::constantOf<V, 0.30901699437494745>();
  const V cos2 = simd::constantOf<V, -0.8090169943749475>();
  const V sin1 = simd::constantOf<V, 0.9510565162951535>();
  const V sin2 = simd::constantOf<V, 0.5877852522924731>();
  const Z<V> even1 = addScaled(addScaled(x[0], cos1, x[1]), cos2, x[2]);
  const Z<V> even2 = addScaled(addScaled(x[0], cos2, x[1]), cos1, x[2]);
  const Z<V> odd1 = addScaled(x[4] * sin1, sin2, x[3]);
  const Z<V> odd2 = x[4] * sin2 - x[3] * sin1;
  x[0] = x[0] + x[1] + x[2];
  conjugatePair(even1, odd1, x[1], x[4]);
  conjugatePair(even2, odd2, x[2], x[3]);
}

/// Completes a DFT of eight points, once the even and the odd points have each had a DFT of four.
template <class V, class Put>
ARGAND_INLINE void finish8(const Z<V>* x, const Put& put) {
  const auto overEighthTurn = [](Z<V> z) {
    return Z<V>{z.re + z.im, z.im - z.re} * simd::constantOf<V, std::numbers::sqrt2 / 2>();
  };
  simd::unrolled<4>([&](int k) __attribute__((always_inline)) {
    Z<V> low = x[2 * k];
    Z<V> high = k % 2 == 0 ? x[2 * k + 1] : overEighthTurn(x[2 * k + 1]);
    k < 2 ? dft2(low, high) : conjugatePair(low, high, low, high);
    put(k, low);
    put(k + 4, high);
  });
}

template <class V, class Put>
ARGAND_INLINE void finish7(const Z<V>* x, const void* cursor, const Put& put) {
  static constexpr std::array kCos{1.0, 0.6234898018587335, -0.2225209339563144,
                                   -0.9009688679024191};
  static constexpr std::array kSin{0.0, 0.7818314824680298, 0.9749279121818236, 0.4338837391175581};
  put(0, (x[0] + x[1]) + (x[2] + x[3]));
  simd::unrolled<3>([&](auto row) __attribute__((always_inline)) {
    constexpr int kBin = decltype(row)::value + 1;
    Z<V> even = x[0], odd;
    simd::unrolled<3>([&](auto column) __attribute__((always_inline)) {
      constexpr int kPair = decltype(column)::value + 1, kTurn = kPair * kBin % 7;
      constexpr int kFolded = kTurn <= 3 ? kTurn : 7 - kTurn;
      const V sin = simd::constantOf<V, kTurn <= 3 ? kSin[kFolded] : -kSin[kFolded]>();
      even = addScaled(even, simd::constantOf<V, kCos[kFolded]>(), x[kPair]);
      odd = kPair == 1 ? x[6] * sin : addScaled(odd, sin, x[7 - kPair]);
    });
    conjugatePair(even, odd, even, odd);
    put(kBin, even);
    put(7 - kBin, odd);
    if (kBin < 3) simd::scheduleHere(cursor, 4 + kBin);
  });
}

/// A DFT of any odd size. Inputs j and size - j are paired, and so are outputs k and size - k,
/// which leaves a quarter of the plain DFT's multiplications.
template <class T, class Fetch, class Put>
ARGAND_INLINE void dftOdd(Radix<T> radix, const Fetch& fetch, const Put& put) {
  const int size = radix.size;
  std::array<Point<T>, kMaxRadix> folded, sums;
  Point<T> total = folded[0] = fetch(0);
  for (int j = 1; 2 * j < size; ++j) {
    const Point<T> low = fetch(j), high = fetch(size - j);
    folded[2 * j - 1] = low + high;
    folded[2 * j] = low - high;
    total = total + (low + high);
  }
  combineFolded(radix, folded.data(), sums.data());
  put(0, total);
  for (int k = 1; 2 * k < size; ++k) {
    Point<T> low, high;
    conjugatePair(sums[2 * k - 2], sums[2 * k - 1], low, high);
    put(k, low);
    put(size - k, high);
  }
}

}  // namespace detail

/// The DFT of R points, which are in registers if R is known.
template <class T, int R>
struct Butterfly {
  // The size is rounded up because SplitFft's last pass fills these a lane count at a time.
  using Points = std::array<Point<T>, roundUp(R == kAnyOdd ? kMaxRadix : R, simd::kLanes<T>)>;

  Radix<T> radix;

  [[nodiscard]] ARGAND_INLINE int size() const { return R == kAnyOdd ? radix.size : R; }

  /// Calls `body(j)` for j in steps of Step below the radix.
  template <int Step = 1, class Body>
  ARGAND_INLINE void each(const Body& body) const {
    if constexpr (R == kAnyOdd) {
      for (int j = 0; j < radix.size; j += Step) body(j);
    } else {
      simd::unrolled<ceilDiv(R, Step)>([&](int j)
                                           __attribute__((always_inline)) { body(j * Step); });
    }
  }

  /// Gets all inputs from `fetch(j)`, and then gives each output to `put(k, point)`. Inputs are
  /// fetched a pair at a time, so that few values are live at once; `cursor` is for
  /// simd::scheduleHere.
  template <class Fetch, class Put>
  ARGAND_INLINE void transform(const void* cursor, const Fetch& fetch, const Put& put) const {
    if constexpr (R == kAnyOdd) return detail::dftOdd(radix, fetch, put);
    Points x;
    const auto pair = [&](int a, int b) __attribute__((always_inline)) {
      x[a] = fetch(a);
      x[b] = fetch(b);
      detail::dft2(x[a], x[b]);
    };
    if constexpr (R == 8) {
      pair(2, 6);
      simd::scheduleHere(cursor, 1, x[2], x[6]);
      pair(0, 4);
      detail::finish4(x[0], x[2], x[4], x[6]);
      simd::scheduleHere(cursor, 2, x[0], x[2], x[4], x[6]);
      pair(3, 7);
      simd::scheduleHere(cursor, 3, x[0], x[2], x[4], x[6], x[3], x[7]);
      pair(1, 5);
      detail::finish4(x[1], x[3], x[5], x[7]);
      return detail::finish8(x.data(), put);
    } else if constexpr (R == 7) {
      pair(1, 6);
      simd::scheduleHere(cursor, 1, x[1], x[6]);
      pair(2, 5);
      simd::scheduleHere(cursor, 2, x[1], x[6], x[2], x[5]);
      pair(3, 4);
      simd::scheduleHere(cursor, 3, x[1], x[6], x[2], x[5], x[3], x[4]);
      x[0] = fetch(0);
      return detail::finish7(x.data(), cursor, put);
    } else if constexpr (R == 5) {
      pair(1, 4);
      simd::scheduleHere(cursor, 1, x[1], x[4]);
      pair(2, 3);
      simd::scheduleHere(cursor, 2, x[1], x[4], x[2], x[3]);
      x[0] = fetch(0);
      detail::finish5(x.data());
    } else if constexpr (R == 4) {
      pair(1, 3);
      simd::scheduleHere(cursor, 1, x[1], x[3]);
      pair(0, 2);
      detail::finish4(x[0], x[1], x[2], x[3]);
    } else if constexpr (R == 3) {
      pair(1, 2);
      x[0] = fetch(0);
      detail::finish3(x.data());
    } else if constexpr (R == 2) {
      pair(0, 1);
    }
    each([&](int k) __attribute__((always_inline)) { put(k, x[k]); });
  }
};

/// Returns `body.operator()<R>()` for the butterfly that serves a radix. To keep the download
/// small, doubles use the general odd butterfly for radix 7.
template <class T, class Body>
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
    case 7:
      return body.template operator()<std::same_as<T, float> ? 7 : kAnyOdd>();
    case 8:
      return body.template operator()<8>();
    default:
      return body.template operator()<kAnyOdd>();
  }
}

}  // namespace argand::compute
