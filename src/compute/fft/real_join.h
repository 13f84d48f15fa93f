#pragma once

#include "compute/fft/planes.h"
#include "core/block.h"

namespace argand::compute {

/// The last pass of a real float32 transform whose length is `8 * span`. Read as vectors, the
/// samples are eight subsequences in the real and imaginary parts of four lanes, so LaneFft can
/// take them as they lie. This pass tells their spectra apart and joins them.
class RealJoin {
 public:
  /// The last vector of bins, which may pass the middle, must end within the span.
  static constexpr Index kLeastSpan = 5;

  RealJoin() = default;
  explicit RealJoin(Index span);

  /// `parts` has the `span` points that LaneFft gave.
  void run(const Point<float>* parts, Planes<float> bins) const;

  [[nodiscard]] Int bytes() const { return twiddles_.bytes(); }

 private:
  Index span_ = 0;
  Array<Point<float>> twiddles_;
};

}  // namespace argand::compute
