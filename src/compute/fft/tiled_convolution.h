#pragma once

#include <memory>
#include <vector>

#include "compute/fft/overlap_save.h"
#include "core/shape.h"

namespace argand::compute {

/// A convolution of dense operands over some last axes, and its outputs with a bool for each. Along
/// each axis, the outputs and the bools are padded to a pitch.
struct DoubtfulOutputs {
  std::span<const ConvolvedAxis> axes;
  std::span<const Int> pitches;
  Rows signals, kernels;
  DType dtype;
  std::array<void*, 2> out;
  std::uint8_t* doubts;

  [[nodiscard]] Index batch() const { return std::max(signals.count, kernels.count); }
};

/// Sets the bool of each output, and clears those of the padding.
void doubtAll(const DoubtfulOutputs& problem);

/// Computes again the outputs that a checked transform left in doubt, from smaller and smaller
/// tiles of outputs and taps. A tile leaves out whatever is loud but does not reach its outputs, so
/// only the tiles along the edge of a loud stretch are divided further. Small ones are summed
/// directly. It holds its tables, so a run does not allocate.
class TiledConvolver {
 public:
  /// The transform that left the doubts had this length, and `tolerance` is that of its check.
  TiledConvolver(Index length, double tolerance);

  /// It overwrites the doubts.
  void run(const DoubtfulOutputs& problem, void* scratch) const;

  [[nodiscard]] Int scratchBytes() const;
  [[nodiscard]] Int tableBytes() const;

 private:
  class Tiles;

  Index longest_;
  double tolerance_;

  /// For each power of two, from the longest down.
  std::vector<std::shared_ptr<const RealFft<double>>> transforms_;
};

}  // namespace argand::compute
