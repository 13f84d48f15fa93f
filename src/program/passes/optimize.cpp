#include "program/passes.h"

namespace argand::program {

void optimize(Graph& graph) {
  dropDeadNodes(graph);
  foldPadding(graph);
  dropDeadNodes(graph);
  fuseEpilogues(graph);
  mergeFunctors(graph);
  fuseElementwise(graph);
  dropDeadNodes(graph);
  placeParts(graph);
}

}  // namespace argand::program
