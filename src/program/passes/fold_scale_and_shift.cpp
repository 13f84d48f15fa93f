#include <algorithm>
#include <cmath>

#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/functors.h"
#include "ops/movement/create.h"
#include "ops/reduction/reduce.h"
#include "program/passes.h"
#include "program/passes/patterns.h"

namespace argand::program {
namespace {

using ops::kFunctors;

// Weights that other nodes share, as the steps of an RNN do, are copied only if all the copies
// together are this small.
constexpr Int kMostSharedWeights = 1 << 18;

// A larger shift would cost digits by cancellation, and a scale further from 1 would move the point
// at which a sum overflows by much.
constexpr double kMostShift = 0x1p10, kMostScale = 0x1p20;

/// x * scale + shift, for each channel, in float64.
struct Affine {
  Tensor scale, shift;

  /// A sum of products that is zero is +0, which a later factor could make -0 and a later term
  /// makes +0 again. Folded, it stays +0.
  bool keepsSignOfZero = true;
};

Affine scaled(const Affine& before, const Tensor& factor) {
  const bool isPositive = *ops::min(factor, {}, false).data<double>() > 0;
  return {ops::multiply(before.scale, factor), ops::multiply(before.shift, factor),
          before.keepsSignOfZero && isPositive};
}

/// Only -0 + -0 is -0.
Affine shifted(const Affine& before, const Tensor& term) {
  const auto isNegativeZero = [](double value) { return value == 0 && std::signbit(value); };
  return {before.scale, ops::add(before.shift, term),
          before.keepsSignOfZero || std::ranges::none_of(term.values<double>(), isNegativeZero)};
}

/// `before` and then a Map of it, if that is affine with constants for each channel.
std::optional<Affine> through(const Graph& graph, const Affine& before, const Node& map,
                              int position) {
  Tensors constants;
  for (int other = 0; other < std::ssize(map.inputs); ++other) {
    if (other == position) continue;
    const OptionalTensor constant = channelConstant(graph, map, other, before.scale.size());
    if (!constant) return std::nullopt;
    constants.push_back(ops::cast(*constant, DType::Float64));
  }
  const auto* functor = map.functor();
  if (functor == &kFunctors.add) return shifted(before, constants[0]);
  if (functor == &kFunctors.multiply) return scaled(before, constants[0]);
  if (functor == &kFunctors.sub) {
    if (position == 0) return shifted(before, ops::neg(constants[0]));
    return shifted(scaled(before, ops::scalar(-1, DType::Float64)), constants[0]);
  }
  // Not a division: a quotient of whole numbers is exact, and a product with the reciprocal is not.
  if (functor == &kFunctors.normalize && position == 0)
    return shifted(scaled(shifted(before, ops::neg(constants[0])), constants[1]), constants[2]);
  return std::nullopt;
}

bool isModerate(const Affine& affine) {
  const auto isModerateScale = [](double scale) {
    return scale == 0 || (std::abs(scale) <= kMostScale && std::abs(scale) >= 1 / kMostScale);
  };
  return std::ranges::all_of(affine.scale.values<double>(), isModerateScale) &&
         std::ranges::all_of(affine.shift.values<double>(),
                             [](double shift) { return std::abs(shift) <= kMostShift; });
}

/// Whether a weight is so small that a moderate scale could make it 0, which infinity turns to NaN.
bool mayVanish(const Tensor& weights) {
  constexpr auto kLeast = static_cast<float>(0x1p-149 * kMostScale);
  return std::ranges::any_of(weights.values<float>(),
                             [](float weight) { return weight != 0 && std::abs(weight) < kLeast; });
}

Tensor scaledWeights(const Tensor& weights, const Linear& linear, const Tensor& scale) {
  const Int channels = scale.size();
  const Tensor factors = ops::cast(scale, DType::Float32);
  if (linear.transposeB) return ops::multiply(weights, factors.withShape({channels, 1}));
  return ops::multiply(weights.withShape({weights.size() / channels, channels}), factors)
      .withShape(weights.shape());
}

void foldInto(Graph& graph, const Followers& followers, Node& node, Linear& linear) {
  const OptionalTensor weights = graph.constantOf(node.inputs[1]);
  if (!weights || followers.mapAfter(node.outputs[0]) == nullptr) return;
  const PlaneId weightsId = node.inputs[1].ids[0];
  const Int readers = followers.reads(weightsId);
  if (readers > 1 && readers * weights->size() > kMostSharedWeights) return;

  const Shape channels{node.outputs[0].shape.back()};
  Affine pending{ops::fill(channels, 1, DType::Float64), Tensor::zeros(DType::Float64, channels)};
  Affine folded = pending;
  std::vector<Node*> maps;
  std::size_t foldedMaps = 0;
  for (Value value = node.outputs[0]; Node* map = followers.mapAfter(value);
       value = map->outputs[0]) {
    const std::optional<Affine> next =
        through(graph, pending, *map, positionAmongInputs(*map, value));
    if (!next || !isModerate(*next)) break;
    pending = *next;
    maps.push_back(map);
    if (!pending.keepsSignOfZero) continue;
    folded = pending;
    foldedMaps = maps.size();
  }
  // A bias alone is for fuseEpilogues, which need not copy the weights.
  const bool scales = std::ranges::count(folded.scale.values<double>(), 1.0) < folded.scale.size();
  if (foldedMaps == 0 || (scales ? mayVanish(*weights) : foldedMaps == 1)) return;
  const Tensor newWeights = scales ? scaledWeights(*weights, linear, folded.scale) : *weights;
  if (!isAllFinite(newWeights)) return;

  // At once, so that the old and new weights of a whole model are never all in memory.
  if (readers == 1) graph.planes[weightsId].constant.reset();
  node.inputs[1] = graph.addConstant(newWeights);
  linear.bias = addInput(node, graph.addConstant(ops::cast(folded.shift, DType::Float32)));
  for (Node* map : std::span(maps).first(foldedMaps)) absorb(node, *map);
}

}  // namespace

void foldScaleAndShift(Graph& graph) {
  const Followers followers(graph);
  for (Node& node : graph.nodes) {
    if (Linear* linear = floatLinearOf(node)) foldInto(graph, followers, node, *linear);
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
