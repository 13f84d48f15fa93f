#pragma once

#include "program/graph.h"

namespace argand::program {

/// Finds the node that alone reads a value, so that a pass can make one node of the two.
class SoleReaders {
 public:
  explicit SoleReaders(Graph& graph);

  /// The only reader of a node's output, if that is a float32 functor that reads all of it in
  /// order.
  [[nodiscard]] Node* mapAfter(const Value& output) const;

 private:
  std::vector<int> reads_;
  std::vector<Node*> lastReaders_;
};

/// The position among a node's inputs of the one that reads the plane of `value`.
int positionAmongInputs(const Node& node, const Value& value);

}  // namespace argand::program
