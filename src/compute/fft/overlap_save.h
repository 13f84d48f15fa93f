#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "compute/convolve.h"
#include "compute/fft/fft.h"
#include "core/dtype.h"

/// Convolution along one axis by transforms of blocks.
///
/// A transform spreads its rounding error evenly over a block, however small an output's own terms
/// are. The checked convolution therefore reports the outputs that may be too far off. These are
/// said to be in doubt, and the caller computes them in another way.
namespace argand::compute {

/// A bound on the error of any output of a block in double, relative to the product of the
/// Euclidean norms of the samples and the kernel. The largest error that was measured, for tones,
/// constants and impulses, is 0.6 of the bound.
inline constexpr double kTransformError = 0x1p-49;

/// The rough time of one block of this length, in direct multiply-adds of float32.
inline double blockCost(double length) { return 7 * length * std::log2(length); }

struct OverlapSave {
  ConvolvedAxis axis;
  Index length;  // of each transform: even, and at least `axis.taps`
  Rows signals, kernels;
  DType dtype;  // of the result: complex if an operand is
  std::array<void*, 2> out;

  [[nodiscard]] Index blockCount() const {
    return std::max(signals.count, kernels.count) * ceilDiv(axis.count, length - axis.taps + 1);
  }
};

enum class Rounding : std::uint8_t { None, ToWhole };

/// Writes every output, unchecked. It works in the precision of the result, or in double if it
/// rounds. It holds its tables, so a run does not allocate.
class FftConvolver {
 public:
  /// The pointers of `problem` are not used here, and `run` may be given others.
  FftConvolver(const OverlapSave& problem, Rounding rounding);

  void run(const OverlapSave& problem, void* scratch) const;

  [[nodiscard]] Int scratchBytes() const { return scratchBytes_; }
  [[nodiscard]] Int tableBytes() const { return tableBytes_; }

 private:
  Rounding rounding_;
  std::shared_ptr<const RealFft<float>> single_;
  std::shared_ptr<const RealFft<double>> double_;
  Int scratchBytes_, tableBytes_;
};

struct Check {
  /// An output is accurate if its error is at most this times its own sum of |sample| |tap|.
  double tolerance;

  /// A block with at most this many outputs in or near doubt is not worth another transform.
  double few;

  /// The same limit for float32. A block that exceeds it is transformed again in double.
  double fewInSingle = 0;

  /// The number of adjacent taps: fewer than all if the kernel's rows are padded apart.
  Index run = 1;

  /// The transforms of a block's length. Without one in float32, that precision is not tried.
  std::shared_ptr<const RealFft<float>> inSingle{};
  std::shared_ptr<const RealFft<double>> inDouble{};
};

Int checkedScratchBytes(const OverlapSave& problem, const Check& check);

/// Tries float32 first, and uses double for the blocks where that leaves many doubts. The caller
/// sets the `doubts` of the outputs that it wants, and those known to be accurate are cleared.
void convolveByCheckedFft(const OverlapSave& problem, const Check& check, std::uint8_t* doubts,
                          void* scratch);

}  // namespace argand::compute
