#pragma once

#include <variant>

#include "core/tensor.h"

/// Ops that cut tensors apart and join them.
namespace argand::ops {

/// A size of -1, or a missing one, reaches to the end; a missing begin is 0.
Tensor slice(const Tensor& x, const Ints& begin, const std::optional<Ints>& size);

/// TensorFlow's StridedSlice. Bounds are clamped, so they may be of any magnitude.
Tensor stridedSlice(const Tensor& x, const Reals& begin, const Reals& end,
                    const std::optional<Ints>& strides, Int beginMask, Int endMask,
                    Int ellipsisMask, Int newAxisMask, Int shrinkMask);

Tensor concat(const Tensors& parts, Int axis);

/// Into a number of equal parts, or into parts of given sizes, one of which may be -1.
Tensors split(const Tensor& x, const std::variant<Int, Ints>& countOrSizes, Int axis);

Tensor stack(const Tensors& parts, Int axis);
Tensors unstack(const Tensor& x, Int axis);

}  // namespace argand::ops
