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

constexpr double kDefaultLeak = 0.2;

/// The activation as an elementwise functor, whose second operand, if any, is the slope. It is null
/// for "linear".
const compute::Elementwise* activationOf(const Fusion& fusion) {
  if (!fusion.activation) return nullptr;
  return choose<const compute::Elementwise*>("activation", *fusion.activation,
                                             {{"linear", nullptr},
                                              {"relu", &kFunctors.relu},
                                              {"relu6", &kFunctors.relu6},
                                              {"elu", &kFunctors.elu},
                                              {"sigmoid", &kFunctors.sigmoid},
                                              {"prelu", &kFunctors.prelu},
                                              {"leakyrelu", &kFunctors.prelu}});
}

TensorOrNumber slopesOf(const Fusion& fusion) {
  if (fusion.activation != "prelu") return fusion.leakyReluAlpha.value_or(kDefaultLeak);
  require(fusion.preluWeights.has_value(), "activation 'prelu' needs preluActivationWeights");
  return *fusion.preluWeights;
}

bool isPerChannel(const OptionalTensor& x, Int channels) {
  if (!x) return true;
  const bool fits = x->size() == 1 || (x->size() == channels && x->dim(-1) == channels);
  return fits && x->dtype() == DType::Float32;
}

Tensor forEachChannel(const TensorOrNumber& given, Int channels) {
  const auto* x = std::get_if<Tensor>(&given);
  if (x == nullptr) return fill({channels}, *std::get_if<double>(&given), DType::Float32);
  return x->size() == channels ? *x : broadcastTo(x->withShape({}), {channels});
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

Tensor applyFusion(const Tensor& sums, const Fusion& fusion) {
  const compute::Elementwise* activation = activationOf(fusion);
  Tensor finished = fusion.bias ? add(sums, *fusion.bias) : sums;
  if (activation != nullptr) {
    const std::array operands{TensorOrNumber(finished), slopesOf(fusion)};
    finished = mapElements(*activation, std::span(operands).first(activation->arity));
  }
  require(finished.size() == sums.size(), "bias and activation weights must broadcast to shape ",
          sums.shape());
  return finished.withShape(sums.shape());
}

Tensor fusedProduct(Product product, const Tensor& left, const Tensor& right, Shape result,
                    const Fusion& fusion) {
  const compute::Elementwise* activation = activationOf(fusion);
  if (activation == nullptr && !fusion.bias)
    return applyProduct(product, {left, right}, std::move(result));
  const Int channels = result.back();
  if (left.dtype() != DType::Float32 || !isPerChannel(fusion.bias, channels) ||
      !isPerChannel(fusion.preluWeights, channels))
    return applyFusion(applyProduct(product, {left, right}, std::move(result)), fusion);

  std::array<Input, 4> inputs{left, right, left, left};
  int count = 2;
  const auto addInput = [&](const Tensor& x) {
    inputs[count] = x;
    return count++;
  };
  OptionalTensor bias, slopes;
  EpilogueSpec& epilogue = product.epilogue;
  EpilogueSpec::Stage stage;
  if (fusion.bias) stage.bias = addInput(bias.emplace(forEachChannel(*fusion.bias, channels)));
  if (activation == &kFunctors.relu || activation == &kFunctors.relu6) stage.low = 0;
  if (activation == &kFunctors.relu6) stage.high = 6;
  if (bias || stage.low) epilogue.stages.push_back(stage);
  if (activation == &kFunctors.elu) epilogue.activation = compute::Activation::Elu;
  if (activation == &kFunctors.sigmoid) epilogue.activation = compute::Activation::Sigmoid;
  if (activation == &kFunctors.prelu) {
    epilogue.activation = compute::Activation::Prelu;
    epilogue.slopes = addInput(slopes.emplace(forEachChannel(slopesOf(fusion), channels)));
  }
  return applyProduct(product, std::span<const Input>(inputs).first(count), std::move(result));
}

}  // namespace argand::ops
