#pragma once

#include "compute/fft/lane_fft.h"

namespace argand::compute {

/// One contiguous transform with every lane busy. Of n = ways * m points, the `ways` interleaved
/// subsequences already lie side by side in vectors, so LaneFft transforms them as they are. One
/// last pass transposes lanes into registers and joins them.
template <class T>
class SplitFft {
 public:
  /// No prime factor of `length` may exceed kMaxRadix.
  explicit SplitFft(Index length, Half half = Half::Both);

  /// `out` may be `in`. It needs room for the whole spectrum, even where half is wanted.
  void transform(Planes<const T> in, Planes<T> out, T scale, T* scratch) const;

  [[nodiscard]] Int scratchCount() const;
  [[nodiscard]] Int bytes() const { return lanes_.bytes() + twiddles_.bytes(); }

  /// The share of the lanes that do useful work.
  static double occupancy(Int length);

  struct Join {
    Radix<T> radix;
    Index span;
    const Point<T>* twiddles;
  };

 private:
  using JoinLanes = void (*)(const Join&, const Point<T>*, Planes<T>, T scale, Index begin,
                             Index end);

  void mirrorIntoLowerHalf(Planes<T> out) const;

  int ways_;
  Index span_;
  Half half_;
  LaneFft<T> lanes_;
  Array<Root<T>> roots_;
  Array<Point<T>> twiddles_;
  std::array<JoinLanes, 2> joins_{};  // for a scale of one, and for any
};

}  // namespace argand::compute
