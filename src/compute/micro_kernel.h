#pragma once

#include "compute/gemm.h"

/// The inner loops of the matrix product. gemm_plan.cpp lists them, and chooses one for a product.
namespace argand::compute {

/// A rectangle of a product's result, which one thread computes. The rows of a batch are numbered
/// through all of its products.
struct GemmBlock {
  Index firstRow, rows, firstColumn, columns;
};

/// An inner loop, with all that the plan of a product needs to know about it.
struct MicroKernel {
  /// The sizes of the element types. Only `multiply` knows the types themselves.
  struct ElementBytes {
    int left, weight, result;
  } bytes;

  /// A block has a multiple of this many columns, unless it is the last.
  Index tileColumns;

  /// The most columns in a block, or 0 for as many as keep their weights in cache.
  Index blockColumns = 0;

  Packing packing;
  float cyclesPerTerm = 0.15F;

  /// Whether `multiply` applies the epilogue's first stage, while the sums are in registers.
  bool appliesFirstStage = false;

  /// Whether `multiply` walks an even batch itself, by the steps in its operands.
  bool takesBatch = false;

  /// Whether it can do a product, and is faster at it than the kernels that are listed after it.
  bool (*suits)(const GemmProblem&);

  /// Writes the sums of a block, or adds them to the output if the epilogue accumulates.
  void (*multiply)(const Gemm&, const GemmOperands&, const GemmBlock&);
};

/// Sums restart at each block of this depth, which keeps their rounding error down.
inline constexpr Index kBlockDepth = 1024;
inline constexpr Index kBlockRows = 96;
inline constexpr Index kMostCachedColumns = 256;

/// Tiles of four rows by a panel of two vectors.
template <class T>
void multiplyByPanels(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);

/// Dot products of four rows with one column, for weights too narrow to fill a panel.
template <class T>
void multiplyByColumns(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);

/// Dot products of one row with four columns.
template <class T>
void multiplyRowByColumns(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);

/// Tiles of 16 float32 rows by a single column. The lanes are rows that start one element apart, as
/// those of a convolution of one channel do.
void multiplyAdjacentRows(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);

/// One row times a row-major matrix. Each weight is used once, so they are streamed as they lie.
/// A block's row has at most kStreamedBytes, so that its sums stay in the first-level cache.
template <class T>
void multiplyRowByRows(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);
inline constexpr Index kStreamedBytes = 4096;

/// Tiles of four rows by one vector, on row-major weights or one panel. A block has every column.
template <class T>
void multiplySmall(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);

/// Whole products of a batch, whose results are at most one vector wide, and whose left matrices
/// have at most kMostTinyElements. Preparing each for another kernel would take most of the time.
template <class T>
void multiplyTiny(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);
inline constexpr Index kMostTinyElements = 64;

/// Tiles of four rows, or one, by a panel of the 8-bit weights in byte_weights.h. It does not
/// accumulate.
void multiplyByBytePanels(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);

/// The same sums by tiles of five rows, with the processor's dot product of bytes, if that is
/// exact. The depth is at most kMostQuadDepth, and a block has at most kMostCachedColumns.
void multiplyByByteQuads(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block);
bool hasExactDotOfQuads();
inline constexpr Index kMostQuadDepth = 4096;

}  // namespace argand::compute
