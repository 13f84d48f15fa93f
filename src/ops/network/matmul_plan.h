#pragma once

#include "compute/loop_nest.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {

/// The shape of a product whose left operand is not transposed. Throws if the batches do not
/// broadcast.
Shape productShape(const Shape& a, const Shape& b, bool transposeB);

/// All that is decided about a matrix product before it sees values. The operands are float32,
/// float64 or int32, not empty, and the left one is not transposed.
class MatMulPlan {
 public:
  MatMulPlan(DType dtype, const Shape& a, const Shape& b, bool transposeB);

  /// The form in which `run` takes the right operand. It packs the matrices of a batch itself.
  [[nodiscard]] WeightFormat format() const { return {.gemm = batch_ ? compute::Gemm() : gemm_}; }

  /// Only float32 takes an epilogue that does more than accumulate.
  void run(const void* a, const void* b, const compute::Epilogue& epilogue, void* out) const;

 private:
  Index rows_;  // of one product, or of the whole batch if that shares its right matrix
  compute::LeftLayout layout_;
  std::unique_ptr<compute::LoopNest> batch_;  // null if the right matrix is shared
  compute::Gemm gemm_;
};

}  // namespace argand::ops
