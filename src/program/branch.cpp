// A node that owns a program for each value of its condition.
#include <algorithm>

#include "program/graph_tracer.h"
#include "program/passes.h"
#include "program/program.h"

namespace argand::program {
namespace {

/// Its inputs are `inputCount` of the node's, from `firstInput` on, and its results are the planes
/// of the node's result.
struct Branch {
  std::shared_ptr<Program> body;
  int firstInput, inputCount, planes;

  void run(const ops::Memory& memory) const {
    for (int k = 0; k < inputCount; ++k) body->setInput(k, memory.input(firstInput + k));
    for (int plane = 0; plane < planes; ++plane) body->setResult(plane, memory.output(0, plane));
    body->runIn(memory.scratch);
  }
};

/// A result for each plane of `x`, which a node of its own writes.
Values resultsOf(GraphTracer& tracer, const Tensor& x) {
  Values results;
  for (int plane = 0; plane < x.planes(); ++plane) {
    View view = tracer.wholePlaneOf(x.plane(plane));
    if (!tracer.isComputed(view.plane) || (plane == 1 && view.plane == results[0].plane()))
      view = tracer.copy(view);
    results.push_back(Value::real(realOf(x.dtype()), x.shape(), view));
  }
  return results;
}

}  // namespace

Tensor GraphTracer::branchOn(const Tensor& condition, const Tensors& operands,
                             const ops::Branches& branches) {
  std::array<Branch, 2> both;
  Tensors inputs{condition};
  ops::TensorType type;
  ops::Plan plan;
  for (const bool value : {false, true}) {
    GraphTracer inner(this);
    // Ops on outer symbols would become outer nodes, which run whatever the condition is.
    Tensors own;
    for (const Tensor& x : operands) own.push_back(inner.ownSymbolOf(x));
    const Tensor result = branches(value, own);
    type = {result.dtype(), result.shape()};
    Graph graph = inner.finish(resultsOf(inner, result));
    optimize(graph);
    const auto body = std::make_shared<Program>(graph, Program::Role::Nested);
    both[value ? 1 : 0] = {body, static_cast<int>(inputs.size()),
                           static_cast<int>(inner.captured().size()), result.planes()};
    for (const Tensor& x : inner.captured()) inputs.push_back(x);
    plan.scratchBytes = std::max(plan.scratchBytes, body->arenaBytes());
    plan.keptBytes += body->keptBytes();
  }
  plan.run = [both](const ops::Memory& memory) {
    both[*memory.input<std::uint8_t>(0)].run(memory);
  };
  return add(std::move(plan), std::vector<ops::Input>(inputs.begin(), inputs.end()), {type})[0];
}

}  // namespace argand::program
