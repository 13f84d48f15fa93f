#include <algorithm>
#include <utility>

#include "program/passes.h"

namespace argand::program {
namespace {

// A product finishes its results in runs of channels, and a chain has a fixed cost for each run. It
// reads whole vectors, which must not reach into another thread's run.
constexpr Int kLeastChannels = 16, kLanes = 4;

/// Whether the node is elementwise, alone reads these sums, and can write its result over them.
bool canFollow(const Graph& graph, const Node& node, const Value& sums, int readCount) {
  const Chain* chain = node.as<Chain>();
  const Node& last = chain != nullptr ? chain->members.back() : node;
  if (last.as<Map>() == nullptr || node.outputs.size() != 1) return false;
  if (chain != nullptr && chain->members[0].as<ops::Product>() != nullptr) return false;
  const Value& output = node.outputs[0];
  const auto readsSums = [&](const Value& input) { return input.parts == sums.parts; };
  return !isComplex(last.outputs[0].dtype) && output.plane() == last.outputs[0].plane() &&
         planeElementBytes(output.dtype) == sizeof(float) && graph.isWhole(output.view()) &&
         std::ranges::count_if(node.inputs, readsSums) == readCount;
}

}  // namespace

void attachChains(Graph& graph) {
  const std::vector<int> reads = graph.countReads();
  std::vector<Node*> lastReaders(graph.planes.size(), nullptr);
  for (Node& node : graph.nodes) {
    for (const Value& input : node.inputs) lastReaders[input.plane()] = &node;
  }
  for (Node& product : graph.nodes) {
    if (product.as<ops::Product>() == nullptr) continue;
    const Value& sums = product.outputs[0];
    Node* const reader = lastReaders[sums.plane()];
    const Int channels = sums.shape.back();
    if (planeElementBytes(sums.dtype) != sizeof(float) || channels < kLeastChannels ||
        channels % kLanes != 0 || reader == nullptr ||
        !canFollow(graph, *reader, sums, reads[sums.plane()]))
      continue;
    if (reader->as<Chain>() == nullptr) reader->op = Chain{{*reader}};
    reader->name = joinNames(product.name, reader->name);
    std::erase_if(reader->inputs, [&](const Value& input) { return input.parts == sums.parts; });
    reader->inputs.insert(reader->inputs.begin(), product.inputs.begin(), product.inputs.end());
    std::vector<Node>& members = reader->as<Chain>()->members;
    members.insert(members.begin(), std::exchange(product, {}));
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
