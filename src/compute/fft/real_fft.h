#pragma once

#include "compute/fft/complex_fft.h"
#include "compute/fft/real_join.h"

namespace argand::compute {

/// Transforms n real samples to the n / 2 + 1 bins of their spectrum, and back, at about half the
/// cost of a complex transform. For an even length, pairs of samples are packed into a complex
/// transform of half the length. For an odd length, pairs of subsequences are packed instead.
template <class T>
class RealFft {
 public:
  static constexpr CacheKind kCacheKind = CacheKind::RealFftPlan;

  explicit RealFft(Index length);

  /// The samples to transform: `count` of them, times the window if there is one, and then zeros.
  struct Frame {
    const T* samples;
    Index count;
    const T* window;
  };

  /// Writes the bins times `scale`, using `scratchCount()` values of scratch. In both
  /// directions, the samples and the bins may share their memory.
  void forward(const Frame& frame, Planes<T> bins, T scale, T* scratch) const;

  /// The unnormalised inverse times `scale`. As in NumPy, the imaginary parts of the bins that must
  /// be real are ignored.
  void inverse(Planes<const T> bins, T* samples, T scale, T* scratch) const;

  [[nodiscard]] Int scratchCount() const {
    return workCount_ + complex_.scratchCount() + (isEven() ? 0 : 2 * planePitch(length_ / 2 + 1));
  }
  [[nodiscard]] double cycles() const { return complex_.cycles() + static_cast<double>(length_); }
  [[nodiscard]] Int bytes() const { return complex_.bytes() + twiddles_.bytes() + join_.bytes(); }

 private:
  [[nodiscard]] bool isEven() const { return length_ % 2 == 0; }

  Index length_;
  Index points_;
  ComplexFft<T> complex_;
  Array<Point<T>> twiddles_;
  RealJoin join_;  // a faster forward transform, for most float32 lengths
  Index workCount_ = 2 * planePitch(points_);
};

}  // namespace argand::compute
