#pragma once

#include <string_view>

#include "core/tensor.h"

/// Ops that sample each output pixel at a computed point of an NHWC image. Integer images give
/// float32, except in `flipLeftRight`.
namespace argand::ops {

/// Resizes each box of its image to `cropSize`. A box is [top, left, bottom, right], where 0 and 1
/// are the centres of the outermost pixels.
Tensor cropAndResize(const Tensor& images, const Tensor& boxes, const Tensor& imageOfBox,
                     const Ints& cropSize, std::string_view method,
                     std::optional<double> extrapolationValue);

/// Each row of `transforms` is the first eight elements of a 3 x 3 projective matrix, whose ninth
/// is 1. It maps output coordinates to input coordinates.
Tensor transform(const Tensor& images, const Tensor& transforms, std::string_view interpolation,
                 std::string_view fillMode, std::optional<double> fillValue,
                 const std::optional<Ints>& outputSize);

/// Rotates about `center`, which is [x, y] as fractions of the width and height, or one fraction
/// for both. `fill` is one value or a colour. An RGB colour gets an alpha of 255.
Tensor rotateWithOffset(const Tensor& images, double radians, const Reals& fill,
                        const Reals& center);

/// Mirrors images of any dtype.
Tensor flipLeftRight(const Tensor& images);

}  // namespace argand::ops
