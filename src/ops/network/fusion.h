#pragma once

#include <string>

#include "compute/elementwise.h"
#include "compute/epilogue.h"
#include "core/data_format.h"
#include "core/tensor.h"

namespace argand::ops {

/// The activations that tfjs's fused kernels name.
enum class NamedActivation : std::uint8_t { Linear, Relu, Relu6, Elu, Sigmoid, Prelu, LeakyRelu };

/// No name means Linear.
NamedActivation parseActivation(const std::optional<std::string>& name);

/// The activation as an elementwise functor, whose second operand, if any, is the slope. Null for
/// Linear.
const compute::Elementwise* functorOf(NamedActivation activation);

inline constexpr double kDefaultLeak = 0.2;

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
  FusionPlan(const FusionPlan&) = delete;
  FusionPlan& operator=(const FusionPlan&) = delete;

  /// Valid while this plan lives.
  [[nodiscard]] const compute::Epilogue& epilogue() const { return epilogue_; }

  /// Applies whatever the epilogue did not, to a result whose channels are last.
  [[nodiscard]] Tensor finish(const Tensor& result) const;

 private:
  NamedActivation activation_;
  OptionalTensor bias_, slopes_;
  double leak_;
  bool isFused_;
  compute::EpilogueStage stage_;
  compute::Epilogue epilogue_;
};

}  // namespace argand::ops
