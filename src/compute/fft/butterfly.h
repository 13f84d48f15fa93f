#pragma once

#include <array>
#include <numbers>

#include "compute/fft/planes.h"
#include "compute/fft/roots.h"
#include "simd/schedule.h"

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

// Each of these finishes a DFT whose inputs have been paired: replaced by sums and differences.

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

/// The even points and the odd points have each had their DFT of four.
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

/// The DFT of R points, which are in registers if R is known.
template <class T, int R>
struct Butterfly {
  // Room for whole vectors of lanes, for the pass that transposes them in.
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
    } else {
      each([&](int j) { x[j] = fetch(j); });
      detail::dftOdd(x.data(), radix);
    }
    each([&](int k) __attribute__((always_inline)) { put(k, x[k]); });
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
