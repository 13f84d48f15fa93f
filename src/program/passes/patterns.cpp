#include "program/passes/patterns.h"

#include <algorithm>

#include "ops/elementwise/arithmetic.h"
#include "ops/movement/region.h"
#include "ops/reduction/reduce.h"

namespace argand::program {

Followers::Followers(Graph& graph)
    : reads_(graph.countReads()), lastReaders_(graph.planes.size(), nullptr) {
  for (Node& node : graph.nodes) {
    for (const Value& input : node.inputs) {
      for (const PlaneId id : input.planes()) lastReaders_[id] = &node;
    }
  }
}

Node* Followers::mapAfter(const Value& value) const {
  Node* reader = reads_[value.ids[0]] == 1 ? lastReaders_[value.ids[0]] : nullptr;
  if (reader == nullptr || reader->functor() == nullptr || reader->outputs.empty()) return nullptr;
  const Value& output = reader->outputs[0];
  const bool isFloat = reader->inputs[0].dtype == DType::Float32 && output.dtype == DType::Float32;
  return isFloat && output.size() == value.size() ? reader : nullptr;
}

Linear* floatLinearOf(Node& node) {
  return !node.outputs.empty() && node.outputs[0].dtype == DType::Float32 ? node.as<Linear>()
                                                                          : nullptr;
}

int positionAmongInputs(const Node& node, const Value& value) {
  return static_cast<int>(std::ranges::find(node.inputs, value.ids, &Value::ids) -
                          node.inputs.begin());
}

bool isPerChannel(const Node& map, int position, Int channels) {
  const Value& input = map.inputs[position];
  return input.size() == channels && (channels == 1 || input.shape.back() == channels);
}

OptionalTensor channelConstant(const Graph& graph, const Node& map, int position, Int channels) {
  const OptionalTensor constant = graph.constantOf(map.inputs[position]);
  if (!constant || !(constant->size() == 1 || isPerChannel(map, position, channels)))
    return std::nullopt;
  return ops::broadcastTo(constant->withShape({constant->size()}), {channels});
}

bool isAllFinite(const Tensor& x) {
  return *ops::all(ops::isFinite(x), {}, false).data<std::uint8_t>() != 0;
}

void absorb(Node& node, Node& follower) {
  node.name = joinNames(node.name, follower.name);
  node.outputs[0].ids = follower.outputs[0].ids;
  follower.outputs.clear();
}

int addInput(Node& node, const Value& input) {
  node.inputs.push_back(input);
  return static_cast<int>(node.inputs.size()) - 1;
}

}  // namespace argand::program
