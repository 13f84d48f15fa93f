#pragma once

#include <string>

#include "compute/epilogue.h"
#include "core/data_format.h"
#include "core/tensor.h"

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

/// Decides who applies a Fusion. The engine's epilogue does if the values are float32 and there is
/// one for each channel, which is usual. Otherwise `finish` does, with elementwise ops.
class FusionPlan {
 public:
  FusionPlan(const Fusion& fusion, Index channels, bool engineHasEpilogue);

  /// Valid while this plan lives.
  [[nodiscard]] const compute::Epilogue& epilogue() const { return epilogue_; }

  /// Applies whatever the epilogue did not, to a result whose channels are last.
  [[nodiscard]] Tensor finish(const Tensor& result) const;

 private:
  compute::Activation activation_;
  OptionalTensor bias_, slopes_;
  std::optional<double> leak_;
  bool isFused_;
  compute::Epilogue epilogue_;
};

}  // namespace argand::ops
