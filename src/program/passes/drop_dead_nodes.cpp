#include <algorithm>

#include "program/passes.h"

namespace argand::program {

void dropDeadNodes(Graph& graph) {
  std::vector<int> reads = graph.countReads();
  const auto isRead = [&](const Value& value) {
    return reads[value.ids[0]] > 0 || reads[value.ids[1]] > 0;
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::any_of(node->outputs, isRead)) continue;
    node->outputs.clear();
    for (const Value& input : node->inputs) {
      for (const PlaneId id : input.planes()) --reads[id];
    }
  }
  graph.removeEmptyNodes();
  for (std::size_t id = 0; id < reads.size(); ++id) {
    if (reads[id] == 0) graph.planes[id].constant.reset();
  }
}

}  // namespace argand::program
