#include <algorithm>
#include <cmath>

#include "ops/elementwise/functors.h"
#include "program/passes.h"
#include "program/passes/patterns.h"

namespace argand::program {
namespace {

using compute::Activation;
using ops::kFunctors;

struct Bounds {
  float low, high;
};

/// The range to which a Map clamps its input at `position`, if that is what it does.
std::optional<Bounds> boundsOf(const Graph& graph, const Node& map, int position) {
  // NaN unless that input is one constant number. Not -0, which ties with 0 in either's favour.
  const auto number = [&](int input) {
    const OptionalTensor constant = graph.constantOf(map.inputs[input]);
    const float value = constant && constant->size() == 1 ? *constant->data<float>() : NAN;
    return value == 0 && std::signbit(value) ? NAN : value;
  };
  const auto* functor = map.functor();
  Bounds bounds{NAN, NAN};
  if (functor == &kFunctors.relu) bounds = {0, HUGE_VALF};
  if (functor == &kFunctors.relu6) bounds = {0, 6};
  if (functor == &kFunctors.clip && position == 0) bounds = {number(1), number(2)};
  if (functor == &kFunctors.maximum) bounds = {number(1 - position), HUGE_VALF};
  if (functor == &kFunctors.minimum) bounds = {-HUGE_VALF, number(1 - position)};
  return bounds.low <= bounds.high ? std::optional(bounds) : std::nullopt;
}

bool takeClamp(Linear& linear, const Bounds& bounds) {
  if (linear.activation == Activation::Linear) {
    linear.activation = Activation::Clamp;
    linear.low = -HUGE_VALF;
    linear.high = HUGE_VALF;
  }
  if (linear.activation != Activation::Clamp) return false;
  linear.low = std::clamp(linear.low, bounds.low, bounds.high);
  linear.high = std::clamp(linear.high, bounds.low, bounds.high);
  return true;
}

bool takeAddend(Graph& graph, Node& node, Linear& linear, const Node& add, int position) {
  const Int channels = node.outputs[0].shape.back();
  const Value& addend = add.inputs[position];
  if (linear.bias == 0 && linear.residual == 0) {
    if (const OptionalTensor bias = channelConstant(graph, add, position, channels)) {
      linear.bias = addInput(node, graph.addConstant(*bias));
      return true;
    }
    if (addend.size() < node.outputs[0].size() && isPerChannel(add, position, channels)) {
      linear.bias = addInput(node, addend);
      return true;
    }
  }
  if (linear.residual != 0 || linear.kind == Linear::Kind::Depthwise ||
      addend.size() != node.outputs[0].size())
    return false;
  linear.residual = addInput(node, addend);
  return true;
}

/// Puts a Map into the epilogue, if it comes at a point where the epilogue can do it.
bool take(Graph& graph, Node& node, Linear& linear, const Node& map) {
  const int position = positionAmongInputs(map, node.outputs[0]);
  if (const std::optional<Bounds> bounds = boundsOf(graph, map, position))
    return takeClamp(linear, *bounds);
  if (linear.activation != Activation::Linear) return false;
  const auto* functor = map.functor();
  if (functor == &kFunctors.add) return takeAddend(graph, node, linear, map, 1 - position);
  if (functor == &kFunctors.elu) linear.activation = Activation::Elu;
  if (functor == &kFunctors.sigmoid) linear.activation = Activation::Sigmoid;
  if (functor == &kFunctors.prelu && position == 0) {
    if (const OptionalTensor slopes =
            channelConstant(graph, map, 1, node.outputs[0].shape.back())) {
      linear.activation = Activation::Prelu;
      linear.slopes = addInput(node, graph.addConstant(*slopes));
    }
  }
  return linear.activation != Activation::Linear;
}

}  // namespace

void fuseEpilogues(Graph& graph) {
  const Followers followers(graph);
  for (Node& node : graph.nodes) {
    Linear* linear = floatLinearOf(node);
    if (linear == nullptr) continue;
    Node* map = followers.mapAfter(node.outputs[0]);
    if (map == nullptr || !take(graph, node, *linear, *map)) continue;
    // It moves to the Map's place, where all its inputs exist, and will be visited again there.
    absorb(node, *map);
    std::swap(node, *map);
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
