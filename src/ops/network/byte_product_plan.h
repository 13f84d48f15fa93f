#pragma once

#include "compute/conv_padding.h"
#include "compute/gemm.h"
#include "ops/network/product.h"

namespace argand::ops {

/// All that is decided about a convolution with 8-bit weights before it sees values. The operands
/// are as compute/byte_weights.h describes them, and the groups take equal parts of the batch.
class ByteProductPlan {
 public:
  ByteProductPlan(const Product& product, const Shape& packed);

  [[nodiscard]] Int scratchBytes() const { return padding_.count() * Int{sizeof(float)}; }

  void run(const void* left, const void* right, const compute::Epilogue& epilogue, void* out,
           void* scratch) const;

 private:
  /// The window of one group, over the padded input.
  [[nodiscard]] compute::Window groupWindow() const;

  compute::ConvPadding padding_;  // a pair has the size of a float, and the same zero
  Index groups_;
  Index leftSize_, rightSize_;  // of one group
  compute::LeftLayout patches_;
  compute::Gemm gemm_;
};

}  // namespace argand::ops
