#include "compute/finite.h"
#include "ops/network/conv_plan.h"
#include "ops/network/window.h"
#include "program/passes.h"

namespace argand::program {
namespace {

using ops::Product;

/// The one piece of a Copy that is not zeros, if all others are.
const Copy::Piece* pieceAmongZeros(const Graph& graph, const Node& node) {
  const Copy* copy = node.as<Copy>();
  if (copy == nullptr || copy->pieces.size() < 2) return nullptr;
  const Copy::Piece* data = nullptr;
  for (const Copy::Piece& piece : copy->pieces) {
    if (piece.input < 0) return nullptr;
    const OptionalTensor& constant = graph.constantOf(node.inputs[piece.input].view());
    const auto isZero = [](std::int32_t bits) { return bits == 0; };
    if (constant && std::ranges::all_of(constant->values<std::int32_t>(), isZero)) continue;
    if (data != nullptr) return nullptr;
    data = &piece;
  }
  return data;
}

/// The window that reads a piece of its input as if zeros surrounded it. It gives nothing unless
/// the piece is a box with the whole batch and all channels.
std::optional<compute::Window> windowOver(const Copy::Piece& piece, compute::Window window) {
  const Shape padded = ops::inputShapeOf(window, ops::kFullRank);
  const Ints strides = stridesOf(padded);
  Shape box(padded.size(), 1);
  for (std::size_t axis = 0; axis < padded.size(); ++axis) {
    for (std::size_t own = 0; own < piece.shape.size(); ++own) {
      if (padded[axis] > 1 && piece.to.strides[own] == strides[axis]) box[axis] *= piece.shape[own];
    }
    const Int corner = piece.to.offset / strides[axis] % padded[axis];
    const bool isSpatial = axis > 0 && axis <= window.axes.size();
    if (corner + box[axis] > padded[axis] || (!isSpatial && box[axis] != padded[axis]))
      return std::nullopt;
    if (!isSpatial) continue;
    window.axes[axis - 1].input = static_cast<Index>(box[axis]);
    window.axes[axis - 1].before += static_cast<Index>(corner);
  }
  return elementCount(box) == elementCount(piece.shape) ? std::optional(window) : std::nullopt;
}

/// Whether a node would give the same bits with the window that does the padding.
bool keepsResults(const Graph& graph, const Node& node, const compute::Window& folded) {
  const Product& product = *node.as<Product>();
  if (product.kind == Product::Kind::Convolution) {
    const Index channels = node.inputs[1].shape.back();
    return ops::ConvPlan(product.window, channels).roundsAs(ops::ConvPlan(folded, channels));
  }
  // The depthwise engine skips padding, where the padded input would give 0 times infinity.
  const OptionalTensor& weights = graph.constantOf(node.inputs[1].view());
  return weights && compute::areAllFinite(weights->values<float>());
}

}  // namespace

void foldPadding(Graph& graph) {
  const std::vector<int> writers = graph.findWriters();
  for (Node& node : graph.nodes) {
    auto* product = node.as<Product>();
    if (product == nullptr || product->kind == Product::Kind::Matrix) continue;
    Value& input = node.inputs[0];
    if (writers[input.plane()] < 0 || !graph.isWhole(input.view())) continue;
    const Node& padding = graph.nodes[writers[input.plane()]];
    const Copy::Piece* piece = pieceAmongZeros(graph, padding);
    if (piece == nullptr || !padding.inputs[piece->input].view().isDense()) continue;
    const std::optional<compute::Window> folded = windowOver(*piece, product->window);
    if (!folded || !keepsResults(graph, node, *folded)) continue;
    product->window = *folded;
    input = padding.inputs[piece->input];
    node.name = joinNames(padding.name, node.name);
  }
}

}  // namespace argand::program
