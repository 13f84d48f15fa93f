#include "program/graph.h"

namespace argand::program {

const compute::Elementwise* Node::functor() const {
  const Map* map = as<Map>();
  return map != nullptr ? map->functor : nullptr;
}

std::string joinNames(const std::string& first, const std::string& second) {
  return first + " + " + second;
}

Value Graph::addValue(const ops::TensorType& type) {
  const auto first = static_cast<PlaneId>(planes.size());
  const Index size = elementCount(type.shape);
  const int count = planeCount(type.dtype);
  for (int plane = 0; plane < count; ++plane) planes.push_back({realOf(type.dtype), size});
  return {type.dtype, type.shape, {View::dense(first, size), View::dense(first + count - 1, size)}};
}

Value Graph::addConstant(const Tensor& x) {
  Value value = addValue({x.dtype(), x.shape()});
  planes.back().constant = x;
  return value;
}

bool Graph::isWhole(const View& view) const {
  return view.isDense() && view.size() == planes[view.plane].size;
}

std::vector<int> Graph::countReads() const {
  std::vector<int> reads(planes.size(), 0);
  const auto count = [&](const Values& values) {
    for (const Value& value : values) {
      for (const View& view : value.views()) ++reads[view.plane];
    }
  };
  for (const Node& node : nodes) count(node.inputs);
  count(results);
  return reads;
}

std::vector<int> Graph::findWriters() const {
  std::vector<int> writers(planes.size(), -1);
  for (int position = 0; position < std::ssize(nodes); ++position) {
    for (const Value& output : nodes[position].outputs) {
      for (const View& view : output.views()) writers[view.plane] = position;
    }
  }
  return writers;
}

void Graph::removeEmptyNodes() {
  std::erase_if(nodes, [](const Node& node) { return node.outputs.empty(); });
}

}  // namespace argand::program
