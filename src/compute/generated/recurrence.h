#pragma once

#include <vector>

#include "compute/generated/function.h"
#include "compute/operation.h"

namespace argand::compute {

/// A loop through time whose step is elementwise on a few elements. As generated code, it keeps
/// the carry in registers, and calls a RowLoop only for a long function such as `cos`.
struct Recurrence {
  /// The most elements that a slot may have.
  static constexpr Index kMostElements = 16;
  static const Int kScratchBytes;

  /// A slot's place in memory: an element of what one of the run's pointers points at.
  struct Port {
    int slot, pointer;
    Index offset = 0;

    /// From one time to the next, in elements. It is 0 for what does not change.
    Index step = 0;

    /// One value serves all elements.
    bool isScalar = false;
  };

  /// A slot that starts from an input, takes the value of slot `next`, and ends in an output.
  struct Carry {
    int slot, next, input, output;
  };

  Index elements;
  int slotCount;
  bool isReversed;

  /// All have the same lanes, and no slot in memory or of a long function has bools.
  std::vector<Operation> operations{};
  std::vector<Port> inputs{}, outputs{};
  std::vector<Carry> carries{};

  /// Null if the host cannot make code.
  [[nodiscard]] std::shared_ptr<const GeneratedFunction> generate() const;

  /// Runs that function on the thread that made it, for at least one step.
  static void run(const GeneratedFunction& function, Index steps, const void* const* inputs,
                  void* const* outputs, void* scratch);
};

}  // namespace argand::compute
