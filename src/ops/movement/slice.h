#pragma once

#include <variant>

#include "core/tensor.h"

/// Ops that cut tensors apart and join them.
namespace argand::ops {

/// The box at `begin`. A size of -1, or a missing one, reaches to the end; a missing begin is 0.
Tensor slice(const Tensor& x, const Ints& begin, const std::optional<Ints>& size);

/// Positions [begin, end) of one axis, which is not negative.
Tensor sliceAlong(const Tensor& x, int axis, Int begin, Int end);

/// TensorFlow's StridedSlice. Bounds are clamped, so they may be of any magnitude.
Tensor stridedSlice(const Tensor& x, const Reals& begin, const Reals& end,
                    const std::optional<Ints>& strides, Int beginMask, Int endMask,
                    Int ellipsisMask, Int newAxisMask, Int shrinkMask);

/// Joins tensors that differ only along `axis`. Only bool, int32 and float32 may be mixed.
Tensor concat(const Tensors& parts, Axis axis);

/// Cuts `axis` into a number of equal parts, or into parts of given sizes, one of which may be -1.
Tensors split(const Tensor& x, const std::variant<Int, Ints>& countOrSizes, Axis axis);

/// Joins tensors of one shape and dtype along a new axis, and takes them apart again.
Tensor stack(const Tensors& parts, Axis axis);
Tensors unstack(const Tensor& x, Axis axis);

}  // namespace argand::ops
