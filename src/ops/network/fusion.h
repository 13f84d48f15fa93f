#pragma once

#include <string>

#include "core/data_format.h"
#include "ops/network/product.h"

namespace argand::ops {

/// The bias and activation of a fused kernel.
struct Fusion {
  OptionalTensor bias, preluWeights;
  std::optional<std::string> activation;
  std::optional<double> leakyReluAlpha;

  /// The dtype that holds both of the tensors.
  [[nodiscard]] DType dtype() const;
};

/// A convolution's Fusion for a channels-last result: tfjs gives NCHW weights of rank 3 as
/// [channels, height, width]. Refuses dtypes that convolution does not take.
Fusion withChannelsLast(Fusion fusion, DataFormat format);

/// Applies a Fusion with elementwise ops, to sums whose channels are last.
Tensor applyFusion(const Tensor& sums, const Fusion& fusion);

/// A product and then a Fusion. That becomes the product's epilogue if its values are float32 and
/// there is one for each channel, which is usual.
Tensor fusedProduct(Product product, const Tensor& left, const Tensor& right, Shape result,
                    const Fusion& fusion);

}  // namespace argand::ops
