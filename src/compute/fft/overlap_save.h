#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "compute/convolve.h"
#include "core/dtype.h"

/// Convolution along one axis by transforms of blocks.
///
/// A transform spreads its rounding error evenly over a block, however small an output's own terms
/// are. So the outputs can be checked, and those that may be too far off are left in doubt.
namespace argand::compute {

/// In double, the error of any output of a block, over the product of the Euclidean norms of its
/// samples and of the kernel. The largest that was measured, for tones, constants and impulses, is
/// 0.6 of it.
inline constexpr double kTransformError = 0x1p-49;

/// Rows of a convolution's operand. The planes of a real one are the same.
struct Rows {
  DType dtype;
  Index count;  // 1 if that row serves the whole batch
  std::array<const void*, 2> planes;
};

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
/// rounds.
void convolveByFft(const OverlapSave& problem, Rounding rounding);

struct Check {
  /// A bool for each output, set for those that are wanted. It is cleared wherever the output is
  /// known to err by at most `tolerance` times its own sum of |sample| |tap|.
  std::uint8_t* doubts;
  double tolerance;
  double few;          // so many outputs near doubts are not worth another transform of their block
  double fewInSingle;  // the same, before float32 has been found good enough
  Index run;           // how many taps lie side by side, between the padding of a kernel's rows
  bool triesSingle;
};

/// Works in double, but if it `triesSingle`, only on the blocks where float32 leaves many doubts.
void convolveByCheckedFft(const OverlapSave& problem, const Check& check);

}  // namespace argand::compute
