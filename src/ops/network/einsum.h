#pragma once

#include <string_view>

#include "core/tensor.h"

namespace argand::ops {

/// Einstein summation of one or two tensors, such as "bij,bjk->bik", as one batched matrix product.
Tensor einsum(const Tensors& operands, std::string_view equation);

}  // namespace argand::ops
