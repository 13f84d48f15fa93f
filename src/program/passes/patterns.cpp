#include "program/passes/patterns.h"

#include <algorithm>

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

int positionAmongInputs(const Node& node, const Value& value) {
  return static_cast<int>(std::ranges::find(node.inputs, value.ids, &Value::ids) -
                          node.inputs.begin());
}

}  // namespace argand::program
