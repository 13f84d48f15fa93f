#pragma once

#include "compute/operation.h"
#include "program/graph.h"

namespace argand::program {

/// A node that is ready to run: all checks, choices and packing are done.
struct Step {
  /// An element of a plane.
  struct Place {
    PlaneId plane;
    Int offset;
  };

  ops::Plan plan;

  /// What the pointers of the plan's Memory point at.
  std::vector<Place> reads, writes;
};

Step prepare(const Graph& graph, const Node& node);

/// The same for elementwise nodes that run as one loop with these outputs.
Step prepareChain(const Graph& graph, std::span<const Node> members, const Values& outputs);

/// A Map as the engines take it, given the slot of each view that it reads or writes.
compute::Operation operationOf(const Node& map, const std::function<int(const View&)>& slotOf);

}  // namespace argand::program
