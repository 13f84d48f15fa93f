#pragma once

#include "compute/fused_loop.h"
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

/// The loop of elementwise nodes that have these outputs. It adds its places to `step`.
std::shared_ptr<const compute::FusedLoop> prepareChain(const Graph& graph,
                                                       std::span<const Node> members,
                                                       const Values& outputs, Step& step);

/// A Map as the engines take it, given the slot of each view that it reads or writes.
compute::Operation operationOf(const Node& map, const std::function<int(const View&)>& slotOf);

}  // namespace argand::program
