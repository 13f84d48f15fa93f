#include "compute/all_finite.h"
#include "ops/network/conv_plan.h"
#include "program/passes.h"

namespace argand::program {
namespace {

bool padsOnlyPixels(const Ints& paddings) {
  return paddings[0] == 0 && paddings[1] == 0 && paddings.back() == 0 &&
         paddings[paddings.size() - 2] == 0;
}

/// Whether a node would give the same bits with the window that does the padding.
bool keepsResults(const Graph& graph, const Node& node, const compute::Window& folded) {
  const Linear& linear = *node.as<Linear>();
  if (linear.kind == Linear::Kind::Convolution) {
    const Index channels = node.outputs[0].shape.back();
    return ops::ConvPlan(linear.window, channels).roundsAs(ops::ConvPlan(folded, channels));
  }
  // The depthwise engine skips padding, where the padded input would give 0 times infinity.
  const OptionalTensor weights = graph.constantOf(node.inputs[1]);
  return weights && compute::areAllFinite(weights->values<float>());
}

}  // namespace

void foldPadding(Graph& graph) {
  const std::vector<int> writers = graph.findWriters();
  for (Node& node : graph.nodes) {
    Linear* linear = node.as<Linear>();
    if (linear == nullptr || linear->kind == Linear::Kind::Product) continue;
    Value& input = node.inputs[0];
    const int writer = writers[input.ids[0]];
    const ZeroPad* pad = writer >= 0 ? graph.nodes[writer].as<ZeroPad>() : nullptr;
    if (pad == nullptr) continue;
    const Node& padding = graph.nodes[writer];
    const Value& padded = padding.outputs[0];
    // conv1d gives its input one more axis, of length 1, after the batch.
    Shape lifted = padded.shape;
    if (lifted.size() == 3 && input.shape.size() == 4)
      lifted = Shape{lifted[0], 1, lifted[1], lifted[2]};
    if (padded.dtype != input.dtype || lifted != input.shape || !padsOnlyPixels(pad->paddings))
      continue;

    const Shape& unpadded = padding.inputs[0].shape;
    compute::Window folded = linear->window;
    auto axis = folded.axes.rbegin();
    for (std::size_t position = unpadded.size() - 2; position > 0; --position, ++axis) {
      axis->input = static_cast<Index>(unpadded[position]);
      axis->before += static_cast<Index>(pad->paddings[2 * position]);
    }
    if (!keepsResults(graph, node, folded)) continue;
    linear->window = folded;
    input = padding.inputs[0];
    node.name = joinNames(padding.name, node.name);
  }
}

}  // namespace argand::program
