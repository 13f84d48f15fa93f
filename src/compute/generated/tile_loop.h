#pragma once

#include "compute/generated/function.h"
#include "compute/operation.h"

/// One loop over a tile for several short operations, whose values then stay in registers.
namespace argand::compute {

/// Where a slot's values lie for the current tile.
struct TileCursor {
  const std::byte* data;

  /// One value serves the whole tile. It fills kVectorsPerStep vectors.
  bool repeats;

  // What an input's buffer holds: how many elements, from which position in its period.
  Index filled, phase;
};

struct TileLoop {
  enum class Access : std::uint8_t {
    None,  // only the loop's own operations read it
    Dense,
    Constant,   // it has one value for all tiles
    MayRepeat,  // its cursor tells
    Summed,     // it is stored as kPartialSums values for each run, as `reduceRun` has them
  };

  struct Slot {
    DType dtype;
    Access access;
  };

  static constexpr Index kPartialSums = 16;

  /// They are short, and have the same lanes.
  std::span<const Operation> operations;
  std::span<const Slot> slots;

  /// Of a slot that is summed: a multiple of kPartialSums, as a tile then is. 0 if none is.
  Index runLength;
  bool isWorthUnrolling;

  /// The function takes a cursor for each slot, and a number of elements, which it rounds up to
  /// whole vectors. It is null if the host cannot make code.
  [[nodiscard]] std::shared_ptr<const GeneratedFunction> generate() const;
};

}  // namespace argand::compute
