#include "program/step.h"

#include "ops/movement/pad.h"

namespace argand::program {

std::vector<PlaneId> planesOf(const Values& values) {
  std::vector<PlaneId> ids;
  for (const Value& value : values) {
    for (const PlaneId id : value.planes()) ids.push_back(id);
  }
  return ids;
}

Step prepare(const Graph& graph, const Node& node) {
  if (node.as<Linear>() != nullptr) return prepareLinear(graph, node);
  if (const auto* chain = node.as<Chain>())
    return prepareChain(graph, chain->members, node.outputs);
  if (node.as<Map>() != nullptr || node.as<Convert>() != nullptr)
    return prepareChain(graph, {&node, 1}, node.outputs);

  Step step;
  step.reads = planesOf(node.inputs);
  step.writes = planesOf(node.outputs);
  if (const auto* opaque = node.as<Opaque>()) step.call = opaque->call;
  if (const auto* prepared = node.as<Prepared>()) step.run = prepared->run;
  if (const auto* pad = node.as<ZeroPad>()) {
    step.call = [paddings = pad->paddings](const Tensors& inputs) {
      return Tensors{ops::pad(inputs[0], paddings, 0)};
    };
  }
  if (const auto* reduce = node.as<Reduce>()) {
    step.run = [pass = *reduce, dtype = node.inputs[0].dtype](const void* const* in,
                                                              void* const* out, std::byte*) {
      compute::reduce(pass.kind, dtype, pass.view, in[0], out[0]);
    };
  }
  return step;
}

}  // namespace argand::program
