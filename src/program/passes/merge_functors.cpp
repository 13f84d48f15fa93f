#include "ops/elementwise/functors.h"
#include "program/passes.h"
#include "program/passes/sole_readers.h"

namespace argand::program {
namespace {

using ops::kFunctors;

/// `merged` takes the inputs of `first`, and then the other inputs of `second`.
struct Merger {
  const compute::Elementwise &first, &second, &merged;
};

void merge(const Merger& merger, Node& first, Node& second) {
  const int position = positionAmongInputs(second, first.outputs[0]);
  Values inputs = first.inputs;
  for (int k = 0; k < std::ssize(second.inputs); ++k) {
    if (k != position) inputs.push_back(second.inputs[k]);
  }
  second.inputs = std::move(inputs);
  second.op = Map{&merger.merged};
  second.name = joinNames(first.name, second.name);
  first.outputs.clear();
}

}  // namespace

void mergeFunctors(Graph& graph) {
  const std::array mergers{
      Merger{kFunctors.sub, kFunctors.square, kFunctors.squaredDifference},
      Merger{kFunctors.multiply, kFunctors.add, kFunctors.multiplyAdd},
  };
  const SoleReaders readers(graph);
  for (Node& node : graph.nodes) {
    const bool isFloatMap = node.functor() != nullptr && node.outputs[0].dtype == DType::Float32;
    Node* next = isFloatMap ? readers.mapAfter(node.outputs[0]) : nullptr;
    if (next == nullptr) continue;
    for (const Merger& merger : mergers) {
      if (node.functor() == &merger.first && next->functor() == &merger.second)
        merge(merger, node, *next);
    }
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
