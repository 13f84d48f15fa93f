#include "ops/network/fusion.h"

#include <algorithm>

#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/create.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"

namespace argand::ops {
namespace {

using compute::Activation;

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

FusionPlan::FusionPlan(const Fusion& fusion, Index channels, bool engineHasEpilogue)
    : bias_(fusion.bias) {
  const std::string name = fusion.activation.value_or("linear");
  using enum Activation;
  activation_ = choose<Activation>("activation", name,
                                   {{"linear", Linear},
                                    {"relu", Relu},
                                    {"relu6", Relu6},
                                    {"elu", Elu},
                                    {"sigmoid", Sigmoid},
                                    {"prelu", Prelu},
                                    {"leakyrelu", Prelu}});
  if (name == "leakyrelu") {
    leak_ = fusion.leakyReluAlpha.value_or(0.2);
    slopes_ = scalar(*leak_, DType::Float32);
  }
  if (name == "prelu") slopes_ = fusion.preluWeights;
  require(name != "prelu" || slopes_, "activation 'prelu' needs preluActivationWeights");

  isFused_ = engineHasEpilogue && isPerChannel(bias_, channels) && isPerChannel(slopes_, channels);
  if (isFused_)
    epilogue_ = {broadcastToChannels(bias_, channels), activation_,
                 broadcastToChannels(slopes_, channels)};
}

Tensor FusionPlan::finish(const Tensor& result) const {
  if (isFused_) return result;
  const OptionalTensor slopes =
      leak_ && result.dtype() == DType::Float64 ? scalar(*leak_, DType::Float64) : slopes_;
  const Tensor finished = activate(bias_ ? add(result, *bias_) : result, activation_, slopes);
  require(finished.size() == result.size(), "bias and activation weights must broadcast to shape ",
          result.shape());
  return finished.withShape(result.shape());
}

}  // namespace argand::ops
