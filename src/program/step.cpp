#include "program/step.h"

#include "ops/network/packed_weights.h"

namespace argand::program {
namespace {

ops::Plan planCopy(const Copy& copy, int elementBytes) {
  struct Piece {
    std::vector<compute::LoopNest::Loop> loops;
    std::size_t toBytes, fromBytes;
    int input;
  };
  std::vector<Piece> pieces;
  for (const auto& [shape, to, from, input] : copy.pieces) {
    const compute::LoopNest nest(shape, to.strides, from.strides);
    // The pointer to an input is at its first element already.
    pieces.push_back({{nest.loops().begin(), nest.loops().end()},
                      static_cast<std::size_t>(to.offset * elementBytes),
                      static_cast<std::size_t>(input < 0 ? from.offset * elementBytes : 0),
                      input});
  }
  return {[pieces = std::move(pieces), elementBytes](const ops::Memory& memory) {
    auto* const output = memory.output<std::byte>();
    for (const auto& [loops, toBytes, fromBytes, input] : pieces) {
      compute::copyByLoops(elementBytes, loops, output + toBytes,
                           input < 0 ? output + fromBytes : memory.input(input));
    }
  }};
}

ops::Plan planOf(const Graph& graph, const Node& node) {
  if (const auto* plan = node.as<ops::Plan>()) return *plan;
  const Value& first = node.inputs[0];
  if (const auto* reduce = node.as<ops::Reduce>()) return reduce->plan(first.dtype);
  if (const auto* copy = node.as<Copy>()) return planCopy(*copy, planeElementBytes(first.dtype));
  const OptionalTensor& weights = graph.constantOf(node.inputs[1].view());
  if (weights) ops::PackedWeights::expectReuse(*weights);
  return node.as<ops::Product>()->plan(first.dtype, first.shape, node.inputs[1].shape,
                                       weights ? &*weights : nullptr);
}

std::vector<Step::Place> placesOf(const Values& values) {
  std::vector<Step::Place> places;
  for (const Value& value : values) {
    for (const View& view : value.parts) places.push_back({view.plane, view.offset});
  }
  return places;
}

Step stepOfPlan(const Graph& graph, const Node& node) {
  Step step{planOf(graph, node), placesOf(node.inputs), placesOf(node.outputs)};
  // The output stands in for that input, so that the program lets go of the input's plane.
  if (const auto unread = step.plan.unreadInput)
    std::fill_n(step.reads.begin() + 2 * *unread, 2, step.writes[0]);
  return step;
}

Step stepOfChain(const Graph& graph, std::span<const Node> members, const Values& outputs) {
  Step step;
  const auto loop = prepareChain(graph, members, outputs, step);
  step.plan = {[loop](const ops::Memory& memory) {
                 loop->run(memory.inputs, memory.outputs, memory.scratch);
               },
               loop->scratchBytes()};
  return step;
}

/// The product writes its sums where the chain's output goes, and the chain reads them there.
Step stepOfProductAndChain(const Graph& graph, std::span<const Node> members,
                           const Values& outputs) {
  Step ofChain;
  const auto loop = prepareChain(graph, members.subspan(1), outputs, ofChain);
  Node product = members[0];
  const PlaneId sums = product.outputs[0].plane();
  product.outputs = outputs;
  const auto inputCount = static_cast<int>(product.inputs.size());
  ops::EpilogueSpec& epilogue = product.as<ops::Product>()->epilogue;
  epilogue.inputCount = inputCount;
  if (loop->canRunRanges()) epilogue.chain = loop;
  Step step = stepOfPlan(graph, product);
  for (const Step::Place& read : ofChain.reads)
    step.reads.push_back(read.plane == sums ? step.writes[0] : read);
  if (epilogue.chain) return step;
  step.plan.run = [first = std::move(step.plan.run), loop, inputCount](const ops::Memory& memory) {
    first(memory);
    loop->run(memory.inputs + 2 * inputCount, memory.outputs, nullptr);
  };
  return step;
}

}  // namespace

Step prepare(const Graph& graph, const Node& node) {
  if (node.as<Map>() != nullptr) return stepOfChain(graph, {&node, 1}, node.outputs);
  const auto* chain = node.as<Chain>();
  if (chain == nullptr) return stepOfPlan(graph, node);
  const bool followsProduct = chain->members[0].as<ops::Product>() != nullptr;
  return (followsProduct ? stepOfProductAndChain : stepOfChain)(graph, chain->members,
                                                                node.outputs);
}

}  // namespace argand::program
