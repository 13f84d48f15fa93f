#include <algorithm>
#include <utility>

#include "program/passes.h"

namespace argand::program {
namespace {

// A longer chain would need so many tile buffers that they leave the first-level cache.
constexpr std::size_t kMostMembers = 48;

// A chain needs all its operands in memory at once, so a large one takes few that other nodes
// compute.
constexpr Index kLargeSize = 1 << 16;
constexpr Index kMostLargeOperands = 3;

/// Nodes that will run as one, where the last of them is now. Moving the others there is safe as
/// long as no node outside has read their results. After that the group is closed.
struct Group {
  std::vector<int> members;
  Index size = 0;
  bool isOpen = false;
  std::vector<PlaneId> largeOperands;

  void addOperand(PlaneId id) {
    if (std::ranges::count(largeOperands, id) == 0) largeOperands.push_back(id);
  }
};

bool canJoin(const Group& earlier, const Group& later) {
  const auto isNew = [&](PlaneId id) { return std::ranges::count(later.largeOperands, id) == 0; };
  const auto operands =
      std::ssize(later.largeOperands) + std::ranges::count_if(earlier.largeOperands, isNew);
  return earlier.isOpen && earlier.size == later.size &&
         earlier.members.size() + later.members.size() <= kMostMembers &&
         operands <= kMostLargeOperands;
}

/// The size of the loop that a node can be part of; 0 if none.
Index loopSizeOf(const Node& node) {
  if (node.as<Map>() != nullptr) return node.outputs[0].view().size();
  const auto* reduce = node.as<ops::Reduce>();
  return reduce != nullptr && reduce->view.inner == 1 ? node.inputs[0].view().size() : 0;
}

/// Gives, for each node, the group that ends with it. That is empty if the node is in a later
/// group.
std::vector<Group> groupsOf(const Graph& graph) {
  const std::vector<int> writers = graph.findWriters();
  std::vector<Group> groups(graph.nodes.size());
  std::vector<int> groupOf(graph.nodes.size());
  for (int position = 0; position < std::ssize(graph.nodes); ++position) {
    const Node& node = graph.nodes[position];
    Group& own = groups[position] = {{position}, loopSizeOf(node), node.as<Map>() != nullptr, {}};
    groupOf[position] = position;
    // A member has only one tile of an earlier member's result, so it cannot read another view of
    // it.
    for (const Value& input : node.inputs) {
      for (const View& view : input.views()) {
        if (writers[view.plane] >= 0 && !graph.isWhole(view))
          groups[groupOf[writers[view.plane]]].isOpen = false;
      }
    }
    for (const Value& input : node.inputs) {
      for (const View& view : input.views()) {
        const PlaneId id = view.plane;
        if (writers[id] < 0 || groupOf[writers[id]] == position) continue;
        Group& earlier = groups[groupOf[writers[id]]];
        const bool joins = canJoin(earlier, own);
        earlier.isOpen = false;
        if (!joins) {
          if (own.isOpen && graph.planes[id].size >= kLargeSize) own.addOperand(id);
          continue;
        }
        for (const PlaneId operand : earlier.largeOperands) own.addOperand(operand);
        for (const int member : std::exchange(earlier.members, {})) {
          groupOf[member] = position;
          own.members.insert(std::ranges::lower_bound(own.members, member), member);
        }
      }
    }
  }
  return groups;
}

/// Moves the members into one node. `reads` counts the readers of each plane in the whole graph.
Node chainOf(Graph& graph, const Group& group, const std::vector<int>& reads) {
  Node node{{}, Chain{}, {}, {}};
  Values written;
  std::vector<int> readsOutside;
  for (const int position : group.members) {
    Node& member = graph.nodes[position];
    for (const Value& input : member.inputs) {
      for (const View& view : input.views()) {
        const auto inside = std::ranges::find(written, view, &Value::view);
        if (inside != written.end()) {
          --readsOutside[inside - written.begin()];
        } else if (std::ranges::count(node.inputs, view, &Value::view) == 0) {
          node.inputs.push_back(Value::real(realOf(input.dtype), input.shape, view));
        }
      }
    }
    const Value& output = member.outputs[0];
    for (const View& view : output.views()) {
      written.push_back(Value::real(realOf(output.dtype), output.shape, view));
      readsOutside.push_back(reads[view.plane]);
    }
    node.name = node.name.empty() ? member.name : joinNames(node.name, member.name);
    node.as<Chain>()->members.push_back(std::exchange(member, {}));
  }
  for (std::size_t k = 0; k < written.size(); ++k) {
    if (readsOutside[k] > 0) node.outputs.push_back(written[k]);
  }
  return node;
}

}  // namespace

void fuseElementwise(Graph& graph) {
  const std::vector<int> reads = graph.countReads();
  for (const Group& group : groupsOf(graph)) {
    if (group.members.size() > 1) graph.nodes[group.members.back()] = chainOf(graph, group, reads);
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
