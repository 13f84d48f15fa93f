#pragma once

#include "program/graph.h"

/// What the passes around a Linear node look for.
namespace argand::program {

/// Finds the node that alone reads a value, so that the two can become one.
class Followers {
 public:
  explicit Followers(Graph& graph);

  /// The only reader of a real value, if that is a Map whose result is float32 of the same size.
  [[nodiscard]] Node* mapAfter(const Value& value) const;

  [[nodiscard]] int reads(PlaneId id) const { return reads_[id]; }

 private:
  std::vector<int> reads_;
  std::vector<Node*> lastReaders_;
};

/// The Linear op of a node whose result is float32, or null.
Linear* floatLinearOf(Node& node);

/// The position of `value` among a node's inputs.
int positionAmongInputs(const Node& node, const Value& value);

/// Whether input `position` of a Map has one value for each of the `channels` of its last axis.
bool isPerChannel(const Node& map, int position, Int channels);

/// That input as a vector of `channels`, if it is constant and has one value for each or for all.
OptionalTensor channelConstant(const Graph& graph, const Node& map, int position, Int channels);

/// Whether a tensor holds no NaN or infinity.
bool isAllFinite(const Tensor& x);

/// Makes `node` give the result of `follower`, which is left to be removed.
void absorb(Node& node, Node& follower);

/// Appends an input, and returns its position.
int addInput(Node& node, const Value& input);

}  // namespace argand::program
