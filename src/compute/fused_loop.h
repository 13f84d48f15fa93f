#pragma once

#include <optional>
#include <vector>

#include "compute/elementwise.h"
#include "compute/reduce.h"

namespace argand::compute {

/// A chain of elementwise operations, done a tile at a time so that intermediate values stay in the
/// first-level cache. It generates no code: it runs the same RowLoops as single ops do.
///
/// A slot is one plane of a value. The inputs are the first slots, and operations write the others.
class FusedLoop {
 public:
  struct Slot {
    DType dtype;

    /// For an input, the nested loops that walk its elements. No stride is negative.
    Shape extents;
    Ints strides;
  };

  /// The planes of a value. A real one names the same slot twice.
  using Slots = std::array<int, 2>;

  struct Operation {
    RowLoop loop;  // without `run`, a conversion to its result's dtype
    DType inputType;
    int arity;
    std::array<Slots, kMaxArity> operands;
    Slots result;
  };

  /// Reduces each run of `length` values of a slot, into an output after all others.
  struct ClosingReduction {
    Reduction kind;
    int slot;
    Index length;
  };

  struct Description {
    Index count;  // positive
    int inputCount;
    std::vector<Slot> slots;
    std::vector<Operation> operations;
    std::vector<int> outputs;
    std::optional<ClosingReduction> reduction;
  };

  explicit FusedLoop(const Description& description);

  [[nodiscard]] Int scratchBytes() const;

  /// Takes a pointer for each input and output, and `scratchBytes()` of scratch.
  void run(const void* const* inputs, void* const* outputs, void* scratch) const;

 private:
  struct Loop {
    Index extent, stride;
  };

  struct Place {
    int bytes;
    int buffer = -1;  // which of a thread's tile buffers holds it when it lies nowhere else
    int output = -1;

    // Of an input: its loops from the innermost out, after how many elements it repeats, and
    // whether all its readers can take one value for a whole tile.
    std::vector<Loop> loops;
    Index period = 1;
    bool mayRepeat = true;
  };

  struct Cursor;
  class Worker;

  void planInput(const Slot& slot, Place& place) const;
  void assignBuffers();
  void chooseTile();

  Index count_;
  int inputCount_;
  std::vector<Place> places_;
  std::vector<Operation> operations_;
  std::vector<int> outputs_;
  std::optional<ClosingReduction> reduction_;
  DType reducedType_{};

  int bufferCount_ = 0;
  Index bufferBytes_ = 0;
  Index tile_ = 0;

  // Tiles do not straddle the end of a span: the whole loop, or a reduced run longer than a tile.
  Index span_ = 0, tilesPerSpan_ = 0, tiles_ = 0;
  double cyclesPerTile_ = 0;
};

}  // namespace argand::compute
