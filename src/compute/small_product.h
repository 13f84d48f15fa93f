#pragma once

#include "compute/gemm.h"

namespace argand::compute {

/// Some rows of a product that is too narrow or too small to repay gemm's panels, for float and
/// double. Here `product.packed` is a row-major matrix whose rows are `rightStride` apart.
template <class T>
void multiplySmall(const Product<T>& product, Index rightStride, Index firstRow, Index rowCount);

}  // namespace argand::compute
