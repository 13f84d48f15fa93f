#pragma once

#include <cstdint>
#include <span>

#include "compute/image_size.h"
#include "core/block.h"
#include "core/dtype.h"
#include "core/types.h"

/// Resizing of channels-last images.
namespace argand::compute {

/// TensorFlow's two options for where the pixels of a resized axis lie on the original one.
struct ResizeGrid {
  bool alignCorners, halfPixelCenters;
};

/// A position on one axis, `fraction` of the way from pixel `low` to pixel `high`.
struct LinearTap {
  std::int32_t low, high;
  double fraction;
};

/// Where each pixel of a resized axis lies on the original one. Both lengths must be positive.
Array<LinearTap> linearTaps(const ResizeGrid& grid, Index original, Index resized);

enum class TapSide : std::uint8_t { Low, High };

/// Writes the pixel on one side of each tap, and its weight.
void splitTaps(std::span<const LinearTap> taps, TapSide side, std::int32_t* pixels,
               double* weights);

/// For each of `resized` pixels, writes the index of the nearest original pixel.
void nearestPixels(const ResizeGrid& grid, Index original, Index resized, std::int32_t* out);

/// Samples each of `batch` float32 or float64 images on the grid of `rows` and `columns`.
void resizeBilinear(DType dtype, Index batch, const ImageSize& size,
                    std::span<const LinearTap> rows, std::span<const LinearTap> columns,
                    const void* in, void* out);

}  // namespace argand::compute
