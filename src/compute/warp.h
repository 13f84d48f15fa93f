#pragma once

#include <cstdint>
#include <variant>

#include "compute/image_size.h"
#include "core/dtype.h"

/// Geometric transforms of channels-last images: each output pixel is sampled at a source point.
namespace argand::compute {

enum class Interpolation : std::uint8_t { Nearest, Bilinear };

/// What a projection reads outside the image: the fill pixel, or the image extended in some way.
enum class FillMode : std::uint8_t { Constant, Reflect, Wrap, Nearest };

/// Output i is a box of source image `images[i]`. A box is [top, left, bottom, right], where 0 and
/// 1 are the centres of the outermost pixels.
struct Crops {
  const double* boxes;
  const std::int32_t* images;
};

/// Each matrix maps output coordinates to source coordinates. It is the first eight elements of a
/// 3 x 3 projective matrix, whose ninth is 1. Each image has its own, unless `isShared`.
struct Projections {
  const double* matrices;
  bool isShared;
  FillMode mode;
};

struct Rotation {
  double radians, pivotY, pivotX;
};

using Mapping = std::variant<Crops, Projections, Rotation>;

/// Writes `count` float32 or float64 images of size `to`. Points outside the source read as the
/// pixel `fill`.
void warp(DType dtype, const Mapping& mapping, Interpolation interpolation, const ImageSize& from,
          Index count, const ImageSize& to, const void* in, const void* fill, void* out);

}  // namespace argand::compute
