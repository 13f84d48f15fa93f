#pragma once

#include "compute/gemm.h"
#include "compute/window.h"
#include "compute/winograd_check.h"

/// Winograd's F(2x2, 3x3): a 2x2 tile of a convolution from 16 products instead of 36. Larger tiles
/// save more, but lose a digit of accuracy.
namespace argand::compute {

/// Turns the method off, here and in split_winograd.h, or on again.
void allowWinograd(bool isAllowed);
bool isWinogradAllowed();

class Winograd {
 public:
  /// Whether the filter is a 3x3 one without strides or dilations, and there are enough channels
  /// and pixels to repay the transforms.
  static bool suits(const Window& window, Index outputChannels);

  /// The number of floats that `transformFilter` writes.
  static Int transformedCount(const Gemm& plain);

  /// Makes the method's 16 packed matrices from a filter that is packed for `plain`.
  static void transformFilter(const Gemm& plain, const float* filter, float* transformed);

  Winograd(Index inputChannels, Index outputChannels);

  /// The product that makes plain sums.
  [[nodiscard]] const Gemm& plain() const { return plain_; }

  /// Does the check's convolution. If the check gives up, it starts again with plain sums.
  void convolve(const float* transformed, WinogradCheck& check) const;

 private:
  LeftLayout tiles_, patches_;  // of the transformed tiles, and of copies of their pixels
  Gemm product_, plain_;
};

}  // namespace argand::compute
