#pragma once

#include <memory>

#include "compute/fft/planes.h"
#include "core/shape.h"

/// Batches of transforms, for T float or double. Sizes are positive.
namespace argand::compute {

template <class T>
class LaneFft;
template <class T>
class ComplexFft;
template <class T>
class RealFft;

/// The real kinds go from `length` real samples to `length / 2 + 1` bins, and back.
enum class FftKind : std::uint8_t { Forward, Inverse, RealForward, RealInverse };

/// Whether a complex transform can take this axis without a transposition. It always can take the
/// last axis, which is the only one that a real transform takes.
bool fftSuits(const AxisView& view);

/// Transforms of `view.length` points along the middle of [outer, length, inner], times `scale`. It
/// holds its tables, so a run does not allocate even after the cache has dropped them.
template <class T>
class BatchFft {
 public:
  BatchFft(FftKind kind, const AxisView& view, T scale);

  /// Real samples use only their first plane.
  void run(Planes<const T> in, Planes<T> out) const;

  [[nodiscard]] Int bytes() const;

 private:
  FftKind kind_;
  AxisView view_;
  T scale_;

  // Exactly one of these is set.
  std::shared_ptr<const LaneFft<T>> lanes_;
  std::shared_ptr<const ComplexFft<T>> complex_;
  std::shared_ptr<const RealFft<T>> real_;
};

}  // namespace argand::compute
