#pragma once

#include "compute/fft/split_fft.h"

namespace argand::compute {

/// Room for `count` values in each of two planes, staggered so that they share no cache sets.
constexpr Int planePitch(Int count) { return roundUp(count, 16) + 48; }

/// Two planes of `count` values in memory of `2 * planePitch(count)`.
template <class T>
Planes<T> planesAt(T* memory, Index count) {
  return {memory, memory + planePitch(count)};
}

/// A transform of any length in O(n log n). Where large prime factors make SplitFft slow, it is
/// Bluestein's: a convolution with a chirp, done by transforms of a convenient length.
template <class T>
class ComplexFft {
 public:
  static constexpr CacheKind kCacheKind = CacheKind::ComplexFftPlan;

  explicit ComplexFft(Index length, Half half = Half::Both);

  /// As SplitFft::transform.
  void transform(Planes<const T> in, Planes<T> out, T scale, T* scratch) const {
    if (splitLength_ == length_) return split_.transform(in, out, scale, scratch);
    convolveWithChirp(in, out, scale, scratch);
  }

  [[nodiscard]] Int scratchCount() const;
  [[nodiscard]] Int bytes() const { return split_.bytes() + chirp_.bytes() + response_.bytes(); }

 private:
  void planChirp();
  void convolveWithChirp(Planes<const T> in, Planes<T> out, T scale, T* scratch) const;

  Index length_;
  Index outputs_;
  Index splitLength_;
  SplitFft<T> split_;
  Array<T> chirp_, response_;
};

}  // namespace argand::compute
