#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// x / (bias + alpha * s) ^ beta, where s sums the squares of the channels within `radius`.
Tensor localResponseNorm(const Tensor& x, Int radius, double bias, double alpha, double beta);

/// `y` is the op's result for `x`.
Tensor localResponseNormGrad(const Tensor& x, const Tensor& y, const Tensor& dy, Int radius,
                             double bias, double alpha, double beta);

}  // namespace argand::ops
