#pragma once

#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/types.h"

/// Interpolation in channels-last images of float32 or float64.
namespace argand::compute {

struct ImageSize {
  Index height, width, channels;
};

/// A position on one axis, `fraction` of the way from pixel `low` to pixel `high`.
struct Between {
  std::int32_t low, high;
  double fraction;
};

/// Samples each of `batch` images on the grid of `rows` and `columns`, which lie inside it.
void resizeBilinear(DType dtype, Index batch, const ImageSize& size, std::span<const Between> rows,
                    std::span<const Between> columns, const void* in, void* out);

enum class Interpolation : std::uint8_t { Nearest, Bilinear };

struct Point {
  double y, x;
};

/// Samples one image at any points. The pixel `fill` lies all around it, and at NaN.
void samplePoints(DType dtype, const ImageSize& size, Interpolation interpolation,
                  std::span<const Point> points, const void* in, const void* fill, void* out);

}  // namespace argand::compute
