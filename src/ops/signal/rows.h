#pragma once

#include "compute/prepared_rows.h"
#include "core/tensor.h"

namespace argand::ops {

/// The shape with another length of its last axis.
Shape withLast(Shape shape, Int length);

/// Transforms the rows of a real tensor into rows of `length`.
Tensor applyToRows(const Tensor& x, Int length, compute::PreparedRows transform);

}  // namespace argand::ops
