#include "program/graph.h"

#include <algorithm>
#include <cstring>

namespace argand::program {

Value joinParts(const Value& real, const Value& imag) {
  return {complexOf(real.dtype), real.shape, {real.ids[0], imag.ids[0]}};
}

const compute::Elementwise* Node::functor() const {
  const Map* map = as<Map>();
  return map != nullptr ? map->functor : nullptr;
}

std::string joinNames(const std::string& first, const std::string& second) {
  return first + " + " + second;
}

Value Graph::addValue(DType dtype, const Shape& shape) {
  const auto first = static_cast<PlaneId>(planes.size());
  for (int plane = 0; plane < planeCount(dtype); ++plane)
    planes.push_back({realOf(dtype), elementCount(shape), {}});
  return {dtype, shape, {first, first + planeCount(dtype) - 1}};
}

Value Graph::addConstant(const Tensor& x) {
  Value value = addValue(x.dtype(), x.shape());
  for (int plane = 0; plane < x.planes(); ++plane) setConstant(value.ids[plane], x.plane(plane));
  return value;
}

void Graph::setConstant(PlaneId id, const Tensor& x) {
  constexpr std::size_t kLargeBytes = 16 << 10;
  planes[id].constant = x;
  const std::size_t bytes = static_cast<std::size_t>(x.size()) * planeElementBytes(x.dtype());
  if (bytes < kLargeBytes) return;
  for (const PlaneId other : largeConstants) {
    const OptionalTensor& known = planes[other].constant;
    if (known && known->dtype() == x.dtype() && known->size() == x.size() &&
        std::memcmp(known->data<void>(), x.data<void>(), bytes) == 0) {
      planes[id].constant = known->withShape(x.shape());
      break;
    }
  }
  largeConstants.push_back(id);
}

OptionalTensor Graph::constantOf(const Value& value) const {
  const OptionalTensor &first = planes[value.ids[0]].constant,
                       &second = planes[value.ids[1]].constant;
  if (!first || !second) return std::nullopt;
  return Tensor::fromBuffers(value.dtype, value.shape, first->buffer(), second->buffer());
}

std::vector<int> Graph::countReads() const {
  std::vector<int> reads(planes.size(), 0);
  const auto count = [&](const Values& values) {
    for (const Value& value : values) {
      for (const PlaneId id : value.planes()) ++reads[id];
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
      for (const PlaneId id : output.planes()) writers[id] = position;
    }
  }
  return writers;
}

void Graph::removeEmptyNodes() {
  std::erase_if(nodes, [](const Node& node) { return node.outputs.empty(); });
}

}  // namespace argand::program
