#pragma once

#include "compute/conv_padding.h"
#include "compute/split_winograd.h"
#include "compute/winograd.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {

/// Batch, depth, height, width and channels.
inline constexpr int kFullRank = 5;

/// The positions of a window's outputs, or of its taps, in a padded input.
struct Walk {
  Shape shape;
  Ints strides;
};

/// Over the batch and the first `axes` spatial axes, for an input with these strides.
Walk overOutputs(const compute::Window& window, const Ints& strides, int axes);
Walk overTaps(const compute::Window& window, const Ints& strides, int axes);

/// A row for each output pixel, and a run for each tap, over an input that needs no padding.
compute::LeftLayout layoutOfPatches(const compute::Window& window);

/// All that is decided about a convolution before it sees values. Tensors are float32 with channels
/// last, and not empty. The method is Winograd's where that suits, and otherwise a matrix product
/// whose left matrix is read through offsets into the input, and never built.
class ConvPlan {
 public:
  ConvPlan(const compute::Window& window, Index outputChannels);

  /// Planning takes longer than a small convolution does, so the plans of those are cached.
  static std::shared_ptr<const ConvPlan> cached(const compute::Window& window,
                                                Index outputChannels);

  [[nodiscard]] const WeightFormat& format() const { return format_; }
  [[nodiscard]] Int scratchBytes() const;

  /// Roughly what the plan itself holds.
  [[nodiscard]] Int bytes() const {
    return Int{sizeof(Index)} *
           (window_.outputRows() * window_.width().output + format_.gemm.depth());
  }

  /// Whether two plans for one filter and output shape add the same terms in the same order.
  [[nodiscard]] bool roundsAs(const ConvPlan& other) const;

  /// `packed` is the filter in `format()`.
  void run(const float* x, const void* packed, const compute::Epilogue& epilogue, float* out,
           void* scratch) const;

 private:
  /// The window over what the engine reads: the input, or its padded copy.
  [[nodiscard]] const compute::Window& engineWindow() const {
    return padding_ ? padding_->window() : window_;
  }
  [[nodiscard]] Int paddedCount() const { return padding_ ? padding_->count() : 0; }

  compute::Window window_;
  std::optional<compute::ConvPadding> padding_;  // `tiles_` needs none

  // Exactly one of these is present.
  std::optional<compute::Winograd> tiles_;
  std::optional<compute::SplitWinograd> strips_;
  std::optional<compute::LeftLayout> patches_;

  WeightFormat format_;
};

}  // namespace argand::ops
