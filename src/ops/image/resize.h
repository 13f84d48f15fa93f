#pragma once

#include "core/tensor.h"

/// `size` is [height, width]. Each gradient is the exact adjoint of its op.
namespace argand::ops {

/// Interpolates between the four nearest pixels. Integers and bools give float32.
Tensor resizeBilinear(const Tensor& images, const Ints& size, bool alignCorners,
                      bool halfPixelCenters);
Tensor resizeBilinearGrad(const Tensor& images, const Tensor& dy, bool alignCorners,
                          bool halfPixelCenters);

/// Copies the nearest pixel, of any dtype.
Tensor resizeNearest(const Tensor& images, const Ints& size, bool alignCorners,
                     bool halfPixelCenters);
Tensor resizeNearestGrad(const Tensor& images, const Tensor& dy, bool alignCorners,
                         bool halfPixelCenters);

}  // namespace argand::ops
