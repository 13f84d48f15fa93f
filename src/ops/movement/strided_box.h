#pragma once

#include "ops/movement/region.h"

/// Constant indices often spell out a slice. A program then copies by strides, which its passes can
/// see through. Each function gives nothing unless the checked, non-empty `rows` have values, some
/// other operand is a symbol, and an offset and a few nested loops produce the rows.
namespace argand::ops {

/// The slices at `rows` along the middle of `view`, as a tensor of `shape`.
OptionalTensor pickedByStrides(const Tensor& x, const AxisView& view, const Tensor& rows,
                               const Shape& shape);

/// `x` with `updates` in place of those rows, which must also ascend.
OptionalTensor overwrittenByStrides(const Tensor& x, Index rowLength, const Tensor& rows,
                                    const Tensor& updates);

}  // namespace argand::ops
