#include <algorithm>
#include <cstring>

#include "compute/fused_loop.h"
#include "program/step.h"

namespace argand::program {
namespace {

using compute::FusedLoop;

/// Whether all elements have the same bits, as in the result of a `fill`.
bool isUniform(const Tensor& x) {
  const std::size_t bytes = planeElementBytes(x.dtype());
  return std::memcmp(x.data<std::byte>(), x.data<std::byte>() + bytes, (x.size() - 1) * bytes) == 0;
}

/// Gives the planes of a chain their slots.
class SlotTable {
 public:
  SlotTable(const Graph& graph, std::span<const Node> members) : graph_(graph) {
    for (const Node& member : members) {
      if (member.as<Reduce>() != nullptr) continue;
      for (const Value& input : member.inputs) slotsOf(input, member);
      for (const PlaneId id : member.outputs[0].planes()) computed_.push_back(id);
    }
    for (const PlaneId id : computed_) slots_.push_back({graph.planes[id].dtype, {}, {}});
  }

  [[nodiscard]] const std::vector<PlaneId>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<FusedLoop::Slot>& slots() const { return slots_; }

  /// Of a member's operand or result.
  FusedLoop::Slots slotsOf(const Value& value, const Node& member) {
    return {slotOf(value.ids[0], value.shape, member.outputs[0].shape),
            slotOf(value.ids[1], value.shape, member.outputs[0].shape)};
  }

  /// Of a plane that a member computes; -1 for any other.
  [[nodiscard]] int slotOfComputed(PlaneId id) const {
    const auto found = std::ranges::find(computed_, id);
    return found == computed_.end()
               ? -1
               : static_cast<int>(std::ssize(inputs_) + (found - computed_.begin()));
  }

 private:
  /// An input has a slot for each way in which it is broadcast.
  int slotOf(PlaneId id, const Shape& shape, const Shape& broadcastTo) {
    if (const int slot = slotOfComputed(id); slot >= 0) return slot;
    const Plane& plane = graph_.planes[id];
    const Shape flat{elementCount(broadcastTo)};
    FusedLoop::Slot wanted{plane.dtype, shape, broadcastTo};
    if (plane.size == flat[0]) wanted = {plane.dtype, flat, flat};
    if (plane.size == 1 || (plane.constant && isUniform(*plane.constant)))
      wanted = {plane.dtype, {}, flat};
    for (int slot = 0; slot < std::ssize(inputs_); ++slot) {
      if (inputs_[slot] == id && slots_[slot].shape == wanted.shape &&
          slots_[slot].broadcastTo == wanted.broadcastTo)
        return slot;
    }
    inputs_.push_back(id);
    slots_.push_back(wanted);
    return static_cast<int>(inputs_.size()) - 1;
  }

  const Graph& graph_;
  std::vector<PlaneId> inputs_, computed_;
  std::vector<FusedLoop::Slot> slots_;
};

}  // namespace

Step prepareChain(const Graph& graph, std::span<const Node> members, const Values& outputs) {
  SlotTable table(graph, members);
  FusedLoop::Description chain{members[0].outputs[0].size(),
                               static_cast<int>(table.inputs().size()),
                               table.slots(),
                               {},
                               {},
                               {}};
  Step step;
  step.reads = table.inputs();
  for (const PlaneId id : planesOf(outputs)) {
    if (table.slotOfComputed(id) < 0) continue;
    chain.outputs.push_back(table.slotOfComputed(id));
    step.writes.push_back(id);
  }
  for (const Node& member : members) {
    const Value &first = member.inputs[0], &result = member.outputs[0];
    if (const auto* reduce = member.as<Reduce>()) {
      chain.reduction = {reduce->kind, table.slotOfComputed(first.ids[0]), reduce->view.length};
      step.writes.push_back(result.ids[0]);
      continue;
    }
    const compute::RowLoop loop = member.functor() != nullptr
                                      ? member.functor()->loopFor(first.dtype)
                                      : compute::RowLoop{.result = result.dtype};
    FusedLoop::Operation operation{loop, first.dtype, 0, {}, table.slotsOf(result, member)};
    for (const Value& input : member.inputs)
      operation.operands[operation.arity++] = table.slotsOf(input, member);
    chain.operations.push_back(operation);
  }
  const auto loop = std::make_shared<const FusedLoop>(chain);
  step.scratchBytes = loop->scratchBytes();
  step.run = [loop](const void* const* in, void* const* out, std::byte* scratch) {
    loop->run(in, out, scratch);
  };
  return step;
}

}  // namespace argand::program
