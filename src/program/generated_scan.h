#pragma once

#include "program/graph.h"

namespace argand::program {

/// How a loop uses its body. The body's inputs are the carry, a slice of each sequence and then
/// what it captured, and its first results are the slices of the stacks.
struct ScanRoles {
  Index length;
  bool isReversed;

  /// For each part of the carry, the body's result that is its next value.
  std::vector<int> nextCarry;
  int sequenceCount, stackCount;
};

/// The whole loop as one generated function, if its body is elementwise on a few elements and the
/// host can make code. The plan's results are the carry and the stacks. Its inputs are the loop's,
/// and then the `constants` that this adds.
std::optional<ops::Plan> planGeneratedScan(const Graph& body, const ScanRoles& roles,
                                           Tensors& constants);

}  // namespace argand::program
