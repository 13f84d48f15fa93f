#pragma once

#include <string_view>

#include "core/tensor.h"

/// `paddings` holds a (before, after) pair for each axis.
namespace argand::ops {

/// Surrounds `x` with `value`. No amount may be negative.
Tensor pad(const Tensor& x, const Ints& paddings, double value);

/// As `pad`, but a negative amount crops.
Tensor padOrCrop(const Tensor& x, const Ints& paddings, double value);

/// Crops one axis to `length`, or pads it with zeros at its end.
Tensor withLength(const Tensor& x, int axis, Int length);

/// Pads with a mirror image. "reflect" mirrors around the edge element, and "symmetric" repeats it.
/// "edge" repeats only that element, and "wrap" continues from the other end.
Tensor mirrorPad(const Tensor& x, const Ints& paddings, std::string_view mode);

}  // namespace argand::ops
