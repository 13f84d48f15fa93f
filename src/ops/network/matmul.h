#pragma once

#include "ops/network/fusion.h"

namespace argand::ops {

/// The matrix product over the last two axes; the others broadcast.
Tensor matMul(const Tensor& a, const Tensor& b, bool transposeA, bool transposeB);

/// The same, and then `fusion`.
Tensor fusedMatMul(const Tensor& a, const Tensor& b, bool transposeA, bool transposeB,
                   const Fusion& fusion);

}  // namespace argand::ops
