#pragma once

#include "compute/fft/split_fft.h"

namespace argand::compute {

/// The distance between two planes of `count` values. The padding keeps equal indices of the two in
/// different cache sets.
constexpr Int planePitch(Int count) { return roundUp(count, 16) + 48; }

/// Two planes of `count` values in memory of `2 * planePitch(count)`.
template <class T>
Planes<T> planesAt(T* memory, Index count) {
  return {memory, memory + planePitch(count)};
}

/// A transform of any length in O(n log n). Where large prime factors would make SplitFft slow, the
/// transform is written as a convolution, which is done by transforms of a convenient length.
/// Rader's algorithm, for a prime length, convolves the permuted input. Bluestein's, for any
/// length, convolves with a chirp, and needs longer transforms.
template <class T>
class ComplexFft {
 public:
  static constexpr CacheKind kCacheKind = CacheKind::ComplexFftPlan;

  explicit ComplexFft(Index length, Half half = Half::Both);

  /// These two have the same contracts as SplitFft's functions of the same names.
  void transform(Planes<const T> in, Planes<T> out, T scale, T* scratch) const {
    if (choice_.method == FftMethod::Split) return split_.transform(in, out, scale, scratch);
    convolve(in, out, scale, scratch);
  }
  void transformReal(Planes<T> work, Planes<T> bins, T scale, T* scratch) const;

  /// The plan for a quarter of the length, if that is how it is split. Otherwise null.
  [[nodiscard]] const LaneFft<T>* quarter() const {
    return choice_.method == FftMethod::Split && split_.ways() == 4 ? &split_.lanes() : nullptr;
  }

  [[nodiscard]] double cycles() const { return choice_.cycles; }
  [[nodiscard]] Int scratchCount() const;
  [[nodiscard]] Int bytes() const {
    return split_.bytes() + chirp_.bytes() + response_.bytes() + inputOrder_.bytes() +
           outputOrder_.bytes();
  }

 private:
  void planRader(Planes<T> kernel);
  void planBluestein(Planes<T> kernel);
  void convolve(Planes<const T> in, Planes<T> out, T scale, T* scratch) const;

  Index length_;
  Index outputs_;
  FftChoice choice_;
  Index splitLength_ = choice_.splitLength;
  SplitFft<T> split_;
  Array<T> chirp_, response_;
  Array<std::int32_t> inputOrder_, outputOrder_;
};

}  // namespace argand::compute
