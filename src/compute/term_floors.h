#pragma once

#include <array>
#include <cstdint>

#include "core/scratch_layout.h"
#include "core/types.h"

namespace argand::compute {

/// Lower bounds on each output's sum of |sample| |tap|, for far less than a convolution costs.
///
/// The samples are cut into cells. If x' and k' are magnitudes clipped to any levels a and b, then
/// (a - x') (b - k') is not negative, so |x| |k| >= b x' - a (b - k'). Summed over a cell, that
/// needs two numbers from the cell and two from the taps that it meets, however they are aligned.
/// The few strongest taps, which clipping would waste, are applied one by one where that is needed.
class TermFloors {
 public:
  /// `run` is how many taps lie side by side: fewer than `taps` if a kernel's rows are padded.
  TermFloors(ScratchLayout& layout, Index kernels, Index taps, Index run);

  /// Takes note of a kernel's magnitudes, and overwrites them.
  void survey(Index kernel, float* sizes) const;

  /// Clears the doubts of the outputs whose sum is shown to reach `least`. There are `count`
  /// outputs, and the first meets the first `taps` samples. Returns false as soon as more than
  /// `few` are near a doubt that stays.
  bool trust(Index kernel, const float* samples, Index count, float least, double few,
             std::uint8_t* doubts, float* scratch) const;

  [[nodiscard]] Index scratchCount(Index samples) const { return 2 * (samples / cell_ + 8); }

 private:
  /// The taps that meet the cell of samples `lag` cells after a cell of outputs.
  struct Stretch {
    Index lag;
    float level, shortfall;  // b, and the most that b - k' sums to over a cell
  };

  struct Tap {
    Index lag;  // in samples
    float size;
  };

  using StrongTaps = std::array<Tap, 8>;

  struct Kernel {
    StrongTaps strongest;
    Index stretches;
  };

  static bool reaches(const StrongTaps& taps, const float* samples, float least);

  Index taps_, cell_, lags_ = taps_ / cell_;
  Kernel* kernels_;
  Stretch* stretches_;
};

}  // namespace argand::compute
