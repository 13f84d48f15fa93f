#pragma once

#include "compute/window.h"

namespace argand::compute {

/// How a convolution's float32 input is copied so that every tap lies on it, with zeros for
/// padding.
class ConvPadding {
 public:
  /// Nothing in the window is empty. Throws if the copy would be too large.
  explicit ConvPadding(const Window& window);

  /// The same convolution over the copy. It has no padding.
  [[nodiscard]] const Window& window() const { return padded_; }

  /// The number of floats in the copy. It is 0 if the input serves as it is.
  [[nodiscard]] Int count() const { return count_; }

  /// Returns the copy, which it writes to `scratch`, or else `in`.
  const float* apply(const float* in, float* scratch) const;

 private:
  /// The input position that a position of the copy holds. It may lie outside the input.
  [[nodiscard]] Index sourceOf(int axis, Index position) const;
  void copyRow(const float* from, float* to) const;

  Window original_, padded_;

  /// A large dilation or stride can span far more padding than it reads. Such an axis stores only
  /// what is read, as [taps, outputs].
  std::array<bool, 3> isGathered_{};
  Int count_ = 0;
};

}  // namespace argand::compute
