#pragma once

#include <string_view>

#include "core/tensor.h"

/// Ops that look each output pixel up somewhere in an NHWC image. Integers give float32.
namespace argand::ops {

/// Resizes each box of its image to `cropSize`. A box is [top, left, bottom, right], where 0 and 1
/// are the centres of the outermost pixels.
Tensor cropAndResize(const Tensor& images, const Tensor& boxes, const Tensor& imageOfBox,
                     const Ints& cropSize, std::string_view method,
                     std::optional<double> extrapolationValue);

/// Each row of `transforms` is a 3 x 3 matrix from output to input, without its final 1.
Tensor transform(const Tensor& images, const Tensor& transforms, std::string_view interpolation,
                 std::string_view fillMode, std::optional<double> fillValue,
                 const std::optional<Ints>& outputSize);

/// Rotates about `center`, which is one fraction of the size or [x, y]. `fill` is one value or a
/// colour.
Tensor rotateWithOffset(const Tensor& images, double radians, const Reals& fill,
                        const Reals& center);

/// Mirrors images of any dtype.
Tensor flipLeftRight(const Tensor& images);

}  // namespace argand::ops
