#include <algorithm>

#include "program/passes.h"

namespace argand::program {

void dropDeadNodes(Graph& graph) {
  std::vector<int> reads = graph.countReads();
  const auto isRead = [&](const Value& value) {
    return reads[value.parts[0].plane] > 0 || reads[value.parts[1].plane] > 0;
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::any_of(node->outputs, isRead)) continue;
    node->outputs.clear();
    for (const Value& input : node->inputs) {
      for (const View& view : input.views()) --reads[view.plane];
    }
  }
  graph.removeEmptyNodes();
  for (std::size_t id = 0; id < reads.size(); ++id) {
    if (reads[id] == 0) graph.planes[id].constant.reset();
  }
}

}  // namespace argand::program
