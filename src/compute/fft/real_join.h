#pragma once

#include "compute/fft/planes.h"
#include "core/block.h"

namespace argand::compute {

/// The last pass of a real float32 transform of length `8 * span`. Eight consecutive samples fill
/// the real and imaginary vectors of one point, so LaneFft can transform eight interleaved
/// subsequences with no copy. This pass separates their spectra and combines them into one.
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
