#include "program/passes/sole_readers.h"

#include <algorithm>

namespace argand::program {

SoleReaders::SoleReaders(Graph& graph)
    : reads_(graph.countReads()), lastReaders_(graph.planes.size(), nullptr) {
  for (Node& node : graph.nodes) {
    for (const Value& input : node.inputs) {
      for (const View& view : input.views()) lastReaders_[view.plane] = &node;
    }
  }
}

Node* SoleReaders::mapAfter(const Value& output) const {
  Node* reader = reads_[output.plane()] == 1 ? lastReaders_[output.plane()] : nullptr;
  if (reader == nullptr || reader->functor() == nullptr || reader->outputs.empty()) return nullptr;
  if (reader->inputs[0].dtype != DType::Float32 || reader->outputs[0].dtype != DType::Float32)
    return nullptr;
  const int position = positionAmongInputs(*reader, output);
  return reader->inputs[position].view() == output.view() ? reader : nullptr;
}

int positionAmongInputs(const Node& node, const Value& value) {
  return static_cast<int>(std::ranges::find(node.inputs, value.plane(), &Value::plane) -
                          node.inputs.begin());
}

}  // namespace argand::program
