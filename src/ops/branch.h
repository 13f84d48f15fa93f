#pragma once

#include <functional>

#include "core/tensor.h"

namespace argand::ops {

/// Computes with the operands for one value of a condition. It must give the same dtype and shape
/// for both values.
using Branches = std::function<Tensor(bool condition, const Tensors& operands)>;

/// Lets values decide how an op computes. `condition` is one bool. If it is a symbol, `branches` is
/// traced for both values, and each replay runs only the one that applies.
Tensor branchOn(const Tensor& condition, const Tensors& operands, const Branches& branches);

}  // namespace argand::ops
