#include "program/passes.h"

namespace argand::program {

void placeParts(Graph& graph) {
  // Inputs, constants and results have memory of their own.
  std::vector<int> writers = graph.findWriters();
  for (const Value& result : graph.results) {
    for (const View& view : result.views()) writers[view.plane] = -1;
  }
  for (Node& node : graph.nodes) {
    Copy* copy = node.as<Copy>();
    if (copy == nullptr) continue;
    const PlaneId container = node.outputs[0].plane();
    std::erase_if(copy->pieces, [&](const Copy::Piece& piece) {
      if (piece.input < 0) return false;
      const View& source = node.inputs[piece.input].view();
      Plane& plane = graph.planes[source.plane];
      if (writers[source.plane] < 0 || plane.container >= 0 || !graph.isWhole(source) ||
          !View::of(container, piece.shape, piece.to).isDense())
        return false;
      plane.container = container;
      plane.offsetInContainer = piece.to.offset;
      return true;
    });
    if (copy->pieces.empty()) node.outputs.clear();
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
