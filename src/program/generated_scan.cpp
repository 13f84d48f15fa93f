#include "program/generated_scan.h"

#include <algorithm>

#include "compute/generated/operations.h"
#include "compute/generated/recurrence.h"
#include "program/step.h"

namespace argand::program {
namespace {

using compute::Recurrence;

// The time to compile a function grows with it, and the gain shrinks.
constexpr std::size_t kMostOperations = 200;

/// Describes a body as a Recurrence. Each method says whether what it is given has a place in one.
class Translation {
 public:
  Translation(const Graph& body, const ScanRoles& roles, Tensors& constants)
      : body_(body),
        roles_(roles),
        constants_(constants),
        slots_(body.planes.size(), -1),
        loop_{body.results[0].view().size(), 0, roles.isReversed} {}

  std::optional<Recurrence> result() {
    if (loop_.elements == 0 || loop_.elements > Recurrence::kMostElements) return {};
    const int carried = std::ssize(roles_.nextCarry);
    for (int k = 0; k < carried; ++k) slots_[body_.inputs[k].plane()] = loop_.slotCount++;
    if (!std::ranges::all_of(body_.nodes, [&](const Node& node) { return add(node); })) return {};
    for (const Value& result : body_.results) {
      if (slotOf(result.view()) < 0 || !mayLieInMemory(result.dtype)) return {};
    }
    for (int k = 0; k < carried; ++k)
      loop_.carries.push_back({k, slotOf(body_.results[roles_.nextCarry[k]].view()), 2 * k, 2 * k});
    for (int k = 0; k < roles_.stackCount; ++k)
      loop_.outputs.push_back(
          {slotOf(body_.results[k].view()), 2 * (carried + k), 0, loop_.elements});
    const bool isWorthIt = !loop_.operations.empty() && loop_.operations.size() <= kMostOperations;
    return isWorthIt ? std::optional(loop_) : std::nullopt;
  }

 private:
  bool hasLanes(int lanes) {
    if (lanes_ == 0) lanes_ = lanes;
    return lanes != 0 && lanes == lanes_;
  }

  bool mayLieInMemory(DType dtype) {
    return dtype != DType::Bool && hasLanes(isDouble(dtype) ? 2 : 4);
  }

  /// It is -1 for a view that mixes the elements of a carry or of a computed plane.
  int slotOf(const View& view) {
    const Plane& plane = body_.planes[view.plane];
    if (view.size() != loop_.elements) return -1;
    if (slots_[view.plane] >= 0) return body_.isWhole(view) ? slots_[view.plane] : -1;
    const bool isScalar = std::ranges::count(view.strides, 0) == std::ssize(view.strides);
    if (!(isScalar || view.isDense()) || !mayLieInMemory(plane.dtype)) return -1;

    int input = std::ranges::find(body_.inputs, view.plane, &Value::plane) - body_.inputs.begin();
    const bool isSequence = input < std::ssize(roles_.nextCarry) + roles_.sequenceCount;
    if (plane.constant) {
      input += std::ssize(constants_);
      constants_.push_back(*plane.constant);
    }
    loop_.inputs.push_back({loop_.slotCount, 2 * input, static_cast<Index>(view.offset),
                            isSequence ? plane.size : 0, isScalar});
    return loop_.slotCount++;
  }

  bool add(const Node& node) {
    const Value& output = node.outputs[0];
    if (const auto* copy = node.as<Copy>()) {
      const Copy::Piece& piece = copy->pieces[0];
      const bool isPlain = copy->pieces.size() == 1 &&
                           View::of(output.plane(), piece.shape, piece.to) == output.view();
      return isPlain && (slots_[output.plane()] = slotOf(node.inputs[0].view())) >= 0;
    }
    if (node.as<Map>() == nullptr) return false;
    for (const View& view : output.views()) slots_[view.plane] = loop_.slotCount++;
    bool hasAllSlots = true;
    const compute::Operation operation = operationOf(node, [&](const View& view) {
      const int slot = slotOf(view);
      hasAllSlots = hasAllSlots && slot >= 0;
      return slot;
    });
    loop_.operations.push_back(operation);
    return hasAllSlots && hasLanes(compute::lanesOf(operation)) &&
           (compute::isShort(operation) ||
            (mayLieInMemory(operation.inputType) && mayLieInMemory(output.dtype)));
  }

  const Graph& body_;
  const ScanRoles& roles_;
  Tensors& constants_;

  /// By plane, for the carry and for what nodes compute.
  std::vector<int> slots_;
  Recurrence loop_;
  int lanes_ = 0;
};

}  // namespace

std::optional<ops::Plan> planGeneratedScan(const Graph& body, const ScanRoles& roles,
                                           Tensors& constants) {
  if (roles.length == 0 || body.results.empty()) return {};
  const std::optional<Recurrence> loop = Translation(body, roles, constants).result();
  const auto function = loop ? loop->generate() : nullptr;
  if (!function) return {};
  const auto run = [function, steps = roles.length](const ops::Memory& memory) {
    Recurrence::run(*function, steps, memory.inputs, memory.outputs, memory.scratch);
  };
  return ops::Plan{run, Recurrence::kScratchBytes};
}

}  // namespace argand::program
