#pragma once

#include "program/graph.h"

namespace argand::program {

/// A node that is ready to run: all checks, choices and packing are done.
struct Step {
  /// The planes behind the pointers that `run` takes, or behind the tensors of `call`.
  std::vector<PlaneId> reads, writes;

  /// Unless the step is opaque. It writes into memory that the program gives it.
  decltype(Prepared::run) run;
  Int scratchBytes = 0;

  /// If the step is opaque. It allocates its own results.
  decltype(Opaque::call) call;

  /// The size of the packed weights that it keeps.
  Int keptBytes = 0;
};

Step prepare(const Graph& graph, const Node& node);

/// The same for a Linear node, and for elementwise nodes that run as one loop with these outputs.
Step prepareLinear(const Graph& graph, const Node& node);
Step prepareChain(const Graph& graph, std::span<const Node> members, const Values& outputs);

/// The planes of some values, in order.
std::vector<PlaneId> planesOf(const Values& values);

}  // namespace argand::program
