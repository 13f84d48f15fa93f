#pragma once

#include "program/graph.h"

/// What the passes that join two nodes look for.
namespace argand::program {

/// Finds the node that alone reads a value, so that the two can become one.
class Followers {
 public:
  explicit Followers(Graph& graph);

  /// The only reader of a real value, if that is a Map whose result is float32 of the same size.
  [[nodiscard]] Node* mapAfter(const Value& value) const;

 private:
  std::vector<int> reads_;
  std::vector<Node*> lastReaders_;
};

/// The position of `value` among a node's inputs.
int positionAmongInputs(const Node& node, const Value& value);

}  // namespace argand::program
