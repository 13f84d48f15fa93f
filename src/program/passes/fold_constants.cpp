#include <algorithm>

#include "program/passes.h"
#include "program/program.h"

namespace argand::program {
namespace {

Tensors evaluate(const Graph& graph, const Node& node) {
  Graph alone;
  Node copy{node.name, node.op, {}, {}};
  for (const Value& input : node.inputs)
    copy.inputs.push_back(alone.addConstant(*graph.constantOf(input)));
  for (const Value& output : node.outputs)
    copy.outputs.push_back(alone.addValue(output.dtype, output.shape));
  alone.results = copy.outputs;
  alone.nodes.push_back(std::move(copy));
  return Program(alone).run({});
}

}  // namespace

void foldConstants(Graph& graph) {
  std::vector<int> reads = graph.countReads();
  const auto isConstant = [&](const Value& value) {
    return graph.planes[value.ids[0]].constant && graph.planes[value.ids[1]].constant;
  };
  for (Node& node : graph.nodes) {
    if (!std::ranges::all_of(node.inputs, isConstant)) continue;
    const Tensors results = evaluate(graph, node);
    for (std::size_t k = 0; k < results.size(); ++k) {
      for (int plane = 0; plane < results[k].planes(); ++plane)
        graph.setConstant(node.outputs[k].ids[plane], results[k].plane(plane));
    }
    node.outputs.clear();
    // At once, so that folding a long computation takes no more memory than running it.
    for (const Value& input : node.inputs) {
      for (const PlaneId id : input.planes()) {
        if (--reads[id] == 0) graph.planes[id].constant.reset();
      }
    }
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
