#pragma once

#include <string_view>

#include "compute/image_size.h"
#include "core/tensor.h"

namespace argand::ops {

/// The dimensions of a batch of images, which tfjs's image ops all take as NHWC.
struct Images : compute::ImageSize {
  Index batch;

  /// Throws unless `x` has rank 4. The error calls it `name`.
  Images(const Tensor& x, const char* name);

  /// `shape` must have rank 4.
  explicit Images(const Shape& shape);

  /// The shape of `count` such images with another height and width. Refuses one that is too large.
  [[nodiscard]] Shape resized(Int count, const Ints& size) const;
};

}  // namespace argand::ops
