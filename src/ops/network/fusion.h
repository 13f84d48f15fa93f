#pragma once

#include <string>

#include "compute/epilogue.h"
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

/// Divides a Fusion into what an engine's epilogue can do, which is everything in the usual case of
/// float32 values for each channel, and the rest.
class FusionPlan {
 public:
  FusionPlan(const Fusion& fusion, Index channels, bool engineHasEpilogue);

  [[nodiscard]] const compute::Epilogue& epilogue() const { return epilogue_; }

  /// Applies the rest to a result whose channels are last.
  [[nodiscard]] Tensor finish(const Tensor& result) const;

 private:
  compute::Activation activation_;
  OptionalTensor bias_, slopes_;
  std::optional<double> leak_;
  bool isFused_;
  compute::Epilogue epilogue_;
};

}  // namespace argand::ops
