#pragma once

#include <span>
#include <vector>

#include "compute/copy.h"
#include "compute/epilogue.h"
#include "core/block.h"
#include "simd/vec.h"

/// The matrix product behind matMul, einsum and convolution, for float, double and int32. The left
/// matrix is read where it lies, through offsets; the right one is packed first.
namespace argand::compute {

/// The layout of a left matrix that need not be contiguous. Every row consists of the same runs of
/// elements, counted from the row's own offset. In a convolution, a row is an output pixel and a
/// run is the input under one row of the filter.
class LeftLayout {
 public:
  struct Run {
    Index offset, length;
  };

  /// The rows' offsets, and the runs', are the positions of a strided walk over a shape.
  LeftLayout(const Shape& rowShape, const Ints& rowStrides, const Shape& runShape,
             const Ints& runStrides, Index runLength);

  /// A row-major matrix.
  LeftLayout(Index rows, Index depth) : LeftLayout({rows}, {depth}, {}, {}, depth) {}

  [[nodiscard]] std::span<const Index> rowOffsets() const { return {rows_.begin(), rows_.end()}; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }

 private:
  Array<Index> rows_;
  std::vector<Run> runs_;
};

/// How the right matrix is packed: in panels two vectors wide, or, if it has too few columns to
/// fill one, column by column for dot products.
struct Packing {
  Index depth, columns;
  bool byColumns;

  /// The faster packing for this product.
  static Packing choose(const LeftLayout& left, Index columns);

  /// A row-major [depth, columns] matrix, or a [columns, depth] one read as its transpose.
  template <class T>
  MatrixAt<const T> sourceAt(const T* data, bool isTransposed) const {
    return {data, isTransposed ? 1 : columns, isTransposed ? depth : 1};
  }

  /// The number of elements in the packed matrix.
  template <class T>
  [[nodiscard]] Int count() const {
    return depth * (byColumns ? columns : roundUp(columns, 2 * simd::kLanes<T>));
  }
};

/// Writes `packing.count<T>()` elements.
template <class T>
void pack(const Packing& packing, MatrixAt<const T> right, T* packed);

template <class T>
struct Product {
  const T* left;
  std::span<const Index> rowOffsets;
  std::span<const LeftLayout::Run> runs;
  const T* packed;
  Packing packing;
  T* out;  // row-major
  Epilogue epilogue;
};

/// Writes the product and applies its epilogue. All sizes must be positive. It allocates nothing,
/// so a parallel loop may call it.
template <class T>
void gemm(const Product<T>& product);

}  // namespace argand::compute
