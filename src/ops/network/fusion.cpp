#include "ops/network/fusion.h"

#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/functors.h"
#include "ops/movement/create.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"

namespace argand::ops {
namespace {

using compute::Activation;

/// ReLU and ReLU6 have none, because they are bounds.
Activation epilogueActivationOf(NamedActivation activation) {
  switch (activation) {
    case NamedActivation::Linear:
    case NamedActivation::Relu:
    case NamedActivation::Relu6:
      return Activation::Linear;
    case NamedActivation::Elu:
      return Activation::Elu;
    case NamedActivation::Sigmoid:
      return Activation::Sigmoid;
    case NamedActivation::Prelu:
    case NamedActivation::LeakyRelu:
      return Activation::Prelu;
  }
  __builtin_unreachable();
}

bool isPerChannel(const OptionalTensor& x, Index channels) {
  if (!x) return true;
  const bool fits = x->size() == 1 || (x->size() == channels && x->dim(-1) == channels);
  return fits && x->dtype() == DType::Float32;
}

const float* broadcastToChannels(OptionalTensor& x, Index channels) {
  if (!x) return nullptr;
  x = broadcastTo(x->withShape({x->size()}), {channels});
  return x->data<float>();
}

}  // namespace

const compute::Elementwise* functorOf(NamedActivation activation) {
  switch (activation) {
    case NamedActivation::Linear:
      return nullptr;
    case NamedActivation::Relu:
      return &kFunctors.relu;
    case NamedActivation::Relu6:
      return &kFunctors.relu6;
    case NamedActivation::Elu:
      return &kFunctors.elu;
    case NamedActivation::Sigmoid:
      return &kFunctors.sigmoid;
    case NamedActivation::Prelu:
    case NamedActivation::LeakyRelu:
      return &kFunctors.prelu;
  }
  __builtin_unreachable();
}

DType Fusion::dtype() const {
  return promote(bias ? bias->dtype() : DType::Bool,
                 preluWeights ? preluWeights->dtype() : DType::Bool);
}

Fusion withChannelsLast(Fusion fusion, DataFormat format) {
  if (!promotesToFloat32(fusion.dtype())) refuse(fusion.dtype());
  if (format == DataFormat::NCHW && fusion.preluWeights && fusion.preluWeights->rank() == 3) {
    fusion.preluWeights = transpose(*fusion.preluWeights, {1, 2, 0});
  }
  return fusion;
}

NamedActivation parseActivation(const std::optional<std::string>& name) {
  using enum NamedActivation;
  return choose<NamedActivation>("activation", name.value_or("linear"),
                                 {{"linear", Linear},
                                  {"relu", Relu},
                                  {"relu6", Relu6},
                                  {"elu", Elu},
                                  {"sigmoid", Sigmoid},
                                  {"prelu", Prelu},
                                  {"leakyrelu", LeakyRelu}});
}

FusionPlan::FusionPlan(const Fusion& fusion, Index channels, bool engineHasEpilogue)
    : activation_(parseActivation(fusion.activation)),
      bias_(fusion.bias),
      leak_(fusion.leakyReluAlpha.value_or(kDefaultLeak)) {
  if (activation_ == NamedActivation::LeakyRelu) slopes_ = scalar(leak_, DType::Float32);
  if (activation_ == NamedActivation::Prelu) {
    require(fusion.preluWeights.has_value(), "activation 'prelu' needs preluActivationWeights");
    slopes_ = fusion.preluWeights;
  }
  isFused_ = engineHasEpilogue && isPerChannel(bias_, channels) && isPerChannel(slopes_, channels);
  if (!isFused_) return;
  stage_.bias = broadcastToChannels(bias_, channels);
  if (activation_ == NamedActivation::Relu || activation_ == NamedActivation::Relu6) stage_.low = 0;
  if (activation_ == NamedActivation::Relu6) stage_.high = 6;
  epilogue_ = {.stages = {&stage_, bias_ || stage_.low ? 1U : 0U},
               .activation = epilogueActivationOf(activation_),
               .slopes = broadcastToChannels(slopes_, channels)};
}

Tensor FusionPlan::finish(const Tensor& result) const {
  if (isFused_) return result;
  Tensor finished = bias_ ? add(result, *bias_) : result;
  if (const compute::Elementwise* functor = functorOf(activation_)) {
    const TensorOrNumber slopes =
        activation_ == NamedActivation::Prelu ? TensorOrNumber(*slopes_) : leak_;
    const std::array operands{TensorOrNumber(finished), slopes};
    finished = mapElements(*functor, std::span(operands).first(functor->arity));
  }
  require(finished.size() == result.size(), "bias and activation weights must broadcast to shape ",
          result.shape());
  return finished.withShape(result.shape());
}

}  // namespace argand::ops
