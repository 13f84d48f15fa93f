#pragma once

#include "compute/gemm.h"
#include "compute/gemv.h"

namespace argand::compute {

/// Some rows of a product that is too narrow or too small to repay gemm's panels, for float and
/// double. Here `product.packed` is a row-major matrix whose rows are `rightStride` apart.
template <class T>
void multiplySmall(const Product<T>& product, Index rightStride, Index firstRow, Index rowCount);

/// A batch of products so small that preparing each for `multiplySmall` would be most of the time.
struct TinyProducts {
  /// Of a left matrix. A larger one repays taking four rows at a time.
  static constexpr Index kMostElements = 64;

  Index count, rows, depth;
  Index columns;  // at most a vector's lanes
  bool isRightTransposed;
  bool accumulates;  // adds to what `out` holds
};

template <class T>
void multiplyTiny(const TinyProducts& batch, Batched<T> left, Batched<T> right, T* out);

}  // namespace argand::compute
