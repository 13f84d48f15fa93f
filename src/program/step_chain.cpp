#include <algorithm>

#include "compute/fused_loop.h"
#include "program/step.h"

namespace argand::program {
namespace {

using compute::FusedLoop;

/// Gives the chain a slot for each view that it reads from outside, and then for each plane that
/// it computes.
class SlotTable {
 public:
  explicit SlotTable(std::span<const Node> members) {
    for (const Node& member : members) {
      if (member.as<Map>() == nullptr) continue;
      for (const Value& input : member.inputs) {
        for (const View& view : input.views()) {
          if (slotOf(view) < 0) inputs_.push_back(view);
        }
      }
      for (const View& view : member.outputs[0].views()) computed_.push_back(view);
    }
  }

  [[nodiscard]] const std::vector<View>& inputs() const { return inputs_; }

  [[nodiscard]] std::vector<FusedLoop::Slot> slots(const Graph& graph) const {
    std::vector<FusedLoop::Slot> slots;
    for (const auto* views : {&inputs_, &computed_}) {
      for (const View& view : *views)
        slots.push_back({graph.planes[view.plane].dtype, view.extents, view.strides});
    }
    return slots;
  }

  /// It is -1 for a view that has none.
  [[nodiscard]] int slotOf(const View& view) const {
    int slot = 0;
    for (const auto* views : {&inputs_, &computed_}) {
      for (const View& other : *views) {
        if (other == view) return slot;
        ++slot;
      }
    }
    return -1;
  }

 private:
  std::vector<View> inputs_, computed_;
};

}  // namespace

compute::Operation operationOf(const Node& map, const std::function<int(const View&)>& slotOf) {
  const auto slotsOf = [&](const Value& value) {
    const int first = slotOf(value.parts[0]);
    return compute::Slots{first, isComplex(value.dtype) ? slotOf(value.parts[1]) : first};
  };
  const DType given = map.inputs[0].dtype;
  const compute::RowLoop loop = map.functor() != nullptr
                                    ? map.functor()->loopFor(given)
                                    : compute::RowLoop{.result = map.outputs[0].dtype};
  compute::Operation operation{loop, given, 0, {}, slotsOf(map.outputs[0])};
  for (const Value& input : map.inputs) operation.operands[operation.arity++] = slotsOf(input);
  return operation;
}

std::shared_ptr<const FusedLoop> prepareChain(const Graph& graph, std::span<const Node> members,
                                              const Values& outputs, Step& step) {
  const SlotTable table(members);
  FusedLoop::Description chain{members[0].outputs[0].view().size(),
                               static_cast<int>(table.inputs().size()),
                               table.slots(graph),
                               {},
                               {},
                               {}};
  for (const View& view : table.inputs()) step.reads.push_back({view.plane, view.offset});
  for (const Value& output : outputs) {
    for (const View& view : output.views()) {
      if (table.slotOf(view) < 0) continue;
      chain.outputs.push_back(table.slotOf(view));
      step.writes.push_back({view.plane, 0});
    }
  }
  for (const Node& member : members) {
    const Value &first = member.inputs[0], &result = member.outputs[0];
    if (const auto* reduce = member.as<ops::Reduce>()) {
      chain.reduction = {reduce->kind, table.slotOf(first.view()), reduce->view.length};
      step.writes.push_back({result.plane(), 0});
      continue;
    }
    chain.operations.push_back(
        operationOf(member, [&](const View& view) { return table.slotOf(view); }));
  }
  return std::make_shared<const FusedLoop>(chain);
}

}  // namespace argand::program
