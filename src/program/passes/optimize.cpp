#include "program/passes.h"

namespace argand::program {

void optimize(Graph& graph) {
  dropDeadNodes(graph);
  foldPadding(graph);
  dropDeadNodes(graph);
  fuseEpilogues(graph);
  splitMaps(graph);
  mergeFunctors(graph);
  fuseElementwise(graph);
  dropDeadNodes(graph);
  attachChains(graph);
  placeParts(graph);
}

}  // namespace argand::program
