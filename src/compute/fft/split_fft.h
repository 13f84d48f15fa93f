#pragma once

#include "compute/fft/lane_fft.h"

namespace argand::compute {

/// One contiguous transform that uses every lane. A length of `ways * span` is split into `ways`
/// interleaved subsequences. Those already lie side by side in vectors, so LaneFft transforms them
/// with no shuffle. The last pass transposes the lanes and combines the subsequences.
template <class T>
class SplitFft {
 public:
  /// No prime factor of `length` may exceed kMaxRadix.
  explicit SplitFft(Index length, Half half = Half::Both);

  /// The forward transform times `scale`, using `scratchCount()` values of scratch. `out` may be
  /// `in`.
  void transform(Planes<const T> in, Planes<T> out, T scale, T* scratch) const;

  /// Transforms real samples, and needs a plan made with Half::Lower. The samples are in `work.re`,
  /// followed by two vectors of zeros. All of `work` is overwritten.
  void transformReal(Planes<T> work, Planes<T> bins, T scale, T* scratch) const;

  [[nodiscard]] const LaneFft<T>& lanes() const { return lanes_; }
  [[nodiscard]] int ways() const { return ways_; }
  [[nodiscard]] Int scratchCount() const;
  [[nodiscard]] Int bytes() const { return lanes_.bytes() + twiddles_.bytes(); }

  struct Join {
    Radix<T> radix;
    Index span;
    const Point<T>* twiddles;
  };

 private:
  using JoinLanes = void (*)(const Join&, const Point<T>*, Planes<T>, T scale, Index begin,
                             Index end);

  void join(const Point<T>* parts, Index wanted, Planes<T> out, T scale) const;
  void collectLowerHalf(Planes<const T> spectrum, Planes<T> bins) const;

  int ways_;
  Index span_;
  bool isReal_;
  LaneFft<T> lanes_;
  Array<T> weights_;
  Array<Point<T>> twiddles_;
  std::array<JoinLanes, 2> joins_{};  // for a scale of 1, and for any other
};

}  // namespace argand::compute
